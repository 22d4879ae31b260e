/** The look of the explorer's own parts. Colours are those of the views, and follow `color-scheme`. */

export const pageStyles = `
:root { color-scheme: light dark; --shadow: 0 4px 16px light-dark(#1d243022, #0008); scrollbar-color: var(--lb-border) transparent; }
body { display: flex; height: 100vh; overflow: hidden; }
[hidden] { display: none !important; }
.muted { color: var(--lb-muted); }
.tok-strong { font-weight: 700; }
.icon { flex: none; width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.3; stroke-linecap: round; stroke-linejoin: round; }
kbd { padding: 0 5px; border: 1px solid var(--hairline); border-radius: 4px; color: var(--lb-muted); font: 11px/18px var(--mono); }

.control {
  display: inline-flex; flex: none; align-items: center; gap: 6px; height: 28px; padding: 0 12px; font: inherit; font-size: 13px;
  color: var(--lb-ink); background: var(--lb-card); border: 1px solid var(--lb-border); border-radius: 6px; cursor: pointer; white-space: nowrap;
}
.control.quiet { padding: 0 6px; border-color: transparent; background: none; }
.control:hover { background: color-mix(in srgb, var(--lb-ink) 9%, transparent); }
.control.primary { color: var(--lb-paper); background: var(--lb-blue); border-color: var(--lb-blue); }
:is(.control, a, dialog input):focus-visible { outline: 2px solid var(--lb-blue); outline-offset: 1px; }

aside {
  display: flex; flex: none; flex-direction: column; width: 236px; border-right: 1px solid var(--hairline);
  background: color-mix(in srgb, var(--lb-panel) 55%, var(--lb-paper));
}
.wide aside { display: none; }
.wide .toolbar { padding-left: 46px; }
.sidebar-switch { position: fixed; z-index: 5; top: 9px; left: 9px; }
.brand { display: flex; flex: none; align-items: center; height: 46px; padding: 0 8px 0 44px; }
.brand b { flex: 1; font-weight: 600; }
.brand .control, .files header .control, .sidebar-switch.control { color: var(--lb-muted); }
.files { display: flex; flex-direction: column; min-height: 0; font-size: 13px; }
.files header { display: flex; align-items: start; padding: 6px 8px 2px 9px; }
.crumbs { display: flex; flex: 1; flex-wrap: wrap; min-width: 0; }
.crumbs .control { display: block; max-width: 100%; overflow: hidden; text-overflow: ellipsis; font-size: 12px; }
.crumbs .control + .control::before { content: "/"; margin: 0 8px 0 -4px; opacity: 0.6; }
.files ul { margin: 0; padding: 2px 8px 8px; list-style: none; overflow-y: auto; }
.files li { display: flex; align-items: center; border-radius: 6px; }
.files li.muted { padding: 4px 8px; }
.files li:has(a):hover { background: color-mix(in srgb, var(--lb-ink) 6%, transparent); }
.files li:has([aria-current]) { background: var(--lb-blueTint); }
.kernels { flex: none; max-height: 30%; margin-top: auto; border-top: 1px solid var(--hairline); }
.kernels header { padding-left: 16px; font-size: 12px; }
.kernels li > button:first-child { font: inherit; background: none; border: none; cursor: pointer; }
.files a, .kernels li > button:first-child { display: flex; flex: 1; align-items: center; gap: 8px; min-width: 0; height: 28px; padding: 0 8px; color: inherit; text-decoration: none; }
.files :is(a, button) span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.files a.file, .files a .icon { color: var(--lb-muted); }
.files a.notebook .icon { color: var(--lb-blue); }
.files li .control { padding: 0 4px; color: var(--lb-muted); }
.files:not(.kernels) li:not(:hover, :focus-within) .control { display: none; }

main { position: relative; flex: 1; min-width: 0; }
.pane { position: absolute; inset: 0; display: flex; flex-direction: column; background: var(--lb-paper); }
/* It keeps its size, so that outputs which arrive meanwhile are laid out for it. */
.pane[inert] { visibility: hidden; }
.toolbar { position: relative; display: flex; flex: none; flex-wrap: wrap; align-items: center; gap: 2px; box-sizing: border-box; min-height: 47px; padding: 4px 12px 4px 20px; border-bottom: 1px solid var(--hairline); }
.toolbar h1 { flex: 1000 1 40px; max-width: max-content; margin: 0; font-size: 14px; font-weight: 600; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.save-state { flex: 1 1 60px; overflow: hidden; text-overflow: ellipsis; margin-left: 10px; color: var(--lb-muted); font-size: 12px; white-space: nowrap; }
.kernel-state { display: flex; align-items: center; gap: 7px; margin: 0 8px; padding-right: 14px; border-right: 1px solid var(--hairline); color: var(--lb-muted); font-size: 12px; white-space: nowrap; }
.kernel-state::before { content: ""; width: 6px; height: 6px; border: 1.5px solid; border-radius: 50%; }
.kernel-state[data-state="Idle"]::before { color: var(--lb-teal); }
.kernel-state[data-state="Busy"]::before { color: var(--lb-blue); background: currentColor; }
.kernel-state[data-state="Reconnecting"] { color: var(--lb-orange); }
.progress { position: absolute; bottom: -1px; left: 0; height: 2px; background: var(--lb-blue); }
.menu { inset: 44px 12px auto auto; width: 230px; padding: 0; }
.menu, dialog, .toast { color: var(--lb-ink); background: var(--lb-card); border: 1px solid var(--lb-border); border-radius: 8px; box-shadow: var(--shadow); }
.menu > div { padding: 4px; }
.menu > div + div { border-top: 1px solid var(--hairline); }
.menu .control { justify-content: space-between; width: 100%; padding: 0 8px; border: none; }
.banner { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; padding: 8px 12px 8px 20px; background: var(--lb-orangeTint); font-size: 13px; }
.alerts { position: fixed; z-index: 8; inset: auto 0 0 237px; box-shadow: var(--shadow); background: var(--lb-paper); }
.wide .alerts { left: 0; }
.banner:empty { display: none; }
.banner span { flex: 1 1 300px; }

.scroller { flex: 1; overflow-y: auto; scroll-padding: 28px 0 64px; }
.sheet { box-sizing: border-box; max-width: 1160px; margin: 0 auto; padding: 24px 32px 40vh 12px; }
.cell { position: relative; display: flex; margin: 10px 0; outline: none; }
.cell.selected::before { content: ""; position: absolute; inset: 0 auto 0 0; width: 3px; border-radius: 2px; background: var(--lb-blue); opacity: 0.55; }
.cell.selected:focus::before { opacity: 1; }
.prompt { flex: none; align-self: start; box-sizing: border-box; width: 54px; min-height: 30px; padding: 10px 10px 0 0; color: var(--lb-muted); font: 11px/1.5 var(--mono); text-align: right; white-space: pre; }
.body { flex: 1; min-width: 0; }
.input { border: 1px solid transparent; border-radius: 7px; background: var(--lb-panel); }
.input:focus-within { border-color: var(--lb-blue); }
.cell:not([data-phase="idle"]) .prompt { color: var(--lb-blue); }
.cell[data-phase="running"] .prompt { animation: pulse 1.2s steps(2) infinite; }
.cell:not([data-phase="idle"]) .output:has(.lb-view) { opacity: 0.75; }
.output > pre { max-height: 560px; }
.help { max-width: 680px; max-height: 320px; margin: 0; padding: 8px 10px; overflow: auto !important; font: 12px/1.5 var(--mono); white-space: pre-wrap; }
.cell-tools { position: absolute; z-index: 2; top: -13px; right: 10px; display: flex; background: var(--lb-card); border: 1px solid var(--hairline); border-radius: 6px; }
.cell:not(:hover) .cell-tools:not(:focus-within) { opacity: 0; }
.cell-tools .control { height: 24px; padding: 0 4px; border: none; color: var(--lb-muted); font-size: 12px; }
.cell-tools option { background: var(--lb-card); }
.adders { display: flex; gap: 6px; margin: 16px 0 0 54px; }
.adders .control { border-color: var(--hairline); color: var(--lb-muted); }
.notice { max-width: 560px; margin: 18vh auto 0; padding: 0 24px; color: var(--lb-muted); overflow-wrap: anywhere; }
.notice h2 { color: var(--lb-ink); font-weight: 600; }

dialog { min-width: min(340px, 70vw); max-width: min(760px, 85vw); padding: 20px; }
dialog::backdrop { background: #0005; }
dialog h2 { margin: 0 0 12px; font-size: 16px; font-weight: 600; overflow-wrap: anywhere; }
dialog input { box-sizing: border-box; width: 100%; padding: 6px 8px; font: inherit; color: inherit; background: var(--lb-paper); border: 1px solid var(--lb-border); border-radius: 6px; }
dialog footer { display: flex; justify-content: end; gap: 8px; margin-top: 16px; }
.key-list { columns: 2 320px; column-gap: 36px; width: min(720px, 80vw); font-size: 13px; }
.key-list div { display: flex; gap: 4px; padding: 3px 0; break-inside: avoid; }
.key-list span { flex: 1; }
.toast { position: fixed; z-index: 9; right: 20px; bottom: 56px; max-width: 420px; padding: 10px 14px; border-left: 3px solid var(--lb-orange); }
@media (max-width: 600px) { .toolbar .control.quiet span { display: none; } }
@media (prefers-reduced-motion: no-preference) { @keyframes pulse { 50% { opacity: 0.4; } } }
`;
