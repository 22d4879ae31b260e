/** The look of a source file's pane. */

export const sourceStyles = `
.search { width: 170px; min-width: 0; height: 26px; margin-right: 6px; padding: 0 8px; font: inherit; font-size: 13px; color: inherit; background: none; border: 1px solid var(--lb-border); border-radius: 6px; }
.search.fruitless { background: var(--lb-orangeTint); }
.source-text { flex: 1; min-height: 0; }
.source-text .cm-editor { height: 100%; max-height: none; }
.source-text .cm-editor .cm-scroller { border-radius: 0; }
.source-text .cm-editor .cm-lineNumbers .cm-gutterElement { padding-right: 4px; }
.source-text .cm-editor .cm-activeLine { background: color-mix(in srgb, var(--lb-ink) 5%, transparent); }
.source-text .cm-editor .cm-selectionBackground { background: color-mix(in srgb, var(--lb-blue) 28%, transparent) !important; }
.source-text .cm-editor .cm-cursor { border-color: var(--lb-ink); }
.stray { padding: 0 1px; border-radius: 3px; color: var(--lb-muted); background: var(--lb-panel); font-size: 11px; }

.verdicts { width: 44px; }
.pane:has(.source-status[hidden]) .verdicts { width: 4px; }
.verdict { display: flex; }
.verdict .control.quiet { justify-content: center; gap: 0; width: 22px; height: 19px; padding: 0; }
.verdict .icon { color: var(--lb-muted); opacity: 0.55; }
.verdict .control:hover .icon { color: var(--lb-blue); opacity: 1; }
/* It takes no room, so that it does not widen the text. */
.verdict-summary { position: absolute; margin-left: 2.5em; color: var(--lb-muted); font: italic 12px/19.5px system-ui, sans-serif; pointer-events: none; }
.source-text .cm-line { overflow-x: clip; position: relative; }
.stale :is(.sign, .verdict-summary), .loop-panel.stale > div { opacity: 0.5; filter: grayscale(1); }
.stale .verdict-summary::before { content: "stale: "; }

.loop-panel { display: flex; flex: none; gap: 12px; max-height: 38%; padding: 4px 12px; border-top: 1px solid var(--lb-border); overflow-y: auto; outline-offset: -2px; }
.loop-panel > div { flex: 1; min-width: 0; }
.loop-panel pre { white-space: pre-wrap; }
.loop-panel p { margin: 8px; }
.loop-panel header { position: sticky; top: 0; display: flex; align-self: start; align-items: center; gap: 6px; padding-top: 6px; }
.stale-note { color: var(--lb-orange); font-size: 12px; }
.loop-panel:not(.stale) .stale-note { display: none; }
.source-status { display: flex; flex: none; align-items: center; gap: 2px; padding: 2px 12px 2px 20px; border-top: 1px solid var(--hairline); color: var(--lb-muted); font-size: 12px; }
.source-status > :first-child { flex: 1; }
.source-status .offers { display: flex; gap: 6px; margin-right: 6px; }
.source-status .control { height: 24px; font-size: 12px; }
`;
