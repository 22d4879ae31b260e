export const liveStyles = `
[hidden] { display: none !important; }
html { scroll-padding-top: 48px; }
.live-bar {
  position: sticky; top: 0; z-index: 5; display: flex; flex-wrap: wrap; gap: 6px; align-items: center;
  padding: 5px max(24px, 50% - 520px); border-bottom: 1px solid var(--hairline); background: var(--lb-paper); font-size: 13px;
}
.live-bar .status { flex: 1; min-width: 12em; color: var(--lb-muted); }
.control {
  padding: 2px 10px; border: 1px solid var(--lb-border); border-radius: 5px; color: inherit; background: var(--lb-card);
  font: inherit; cursor: pointer;
}
.control:disabled { opacity: 0.45; cursor: default; }
.tools { position: absolute; top: -3px; right: 0; display: flex; gap: 4px; font-size: 11px; }
.cell .cell { margin: 0; position: static; outline: none; }
.prompt { color: var(--lb-muted); font: 11px/1.8 var(--mono); }
.prompt::before { content: "In"; }
.input { border-radius: 6px; background: var(--lb-panel); outline: 1px solid var(--lb-border); }
.input:focus-within { outline-color: var(--lb-blue); }
.outputs:not(:empty), .beside:not(:empty) { padding-left: 10px; border-left: 3px solid var(--lb-blue); }
.outputs:not(:empty)::before { content: "Your run"; color: var(--lb-blue); font-size: 11px; }
.outputs, .beside { display: flow-root; }
.authors > summary { display: none; margin-top: 4px; color: var(--lb-muted); font-size: 12px; cursor: pointer; }
.rerun > .authors > summary { display: list-item; }
@media print {
  .live-bar, .tools { display: none; }
}
`;
