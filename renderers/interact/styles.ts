/** The style sheet of live views. Its selectors keep to `.lb-view` and the links under it, since it shares the page with other outputs. */
import { MONO_FONT, SANS_FONT } from "../metrics.js";
import { colorVariables } from "../theme.js";
import { graphRules } from "./graph-styles.js";

const STYLE_ID = "lb-view-styles";

const rules = `
.lb-view { ${colorVariables()} color: var(--lb-ink); font: 13px/1.45 ${SANS_FONT}; outline: none; min-width: 0; margin: 4px 0; }
[data-jp-theme-light="true"] .lb-view { color-scheme: light; }
[data-jp-theme-light="false"] .lb-view { color-scheme: dark; }
.lb-view:focus-visible { outline: 2px solid var(--lb-blue); outline-offset: 2px; border-radius: 6px; }
.lb-view svg { display: block; }
.lb-view + .downloads { margin: 2px 0; font-size: 11px; }
.jp-OutputArea .lb-view + .downloads a { color: var(--jp-content-link-color); text-decoration: underline; }

.lb-view .lb-toolbar { display: flex; flex-wrap: wrap; align-items: center; gap: 4px; }
.lb-view .lb-corner { float: right; margin: 0 0 4px 12px; }
.lb-view:not(:hover, :focus-within) .lb-shy { opacity: 0; }
.lb-view .lb-corner + div .lb-title { line-height: 24px; }
.lb-view button, .lb-view input, .lb-view select {
  box-sizing: border-box; height: 24px; min-width: 26px; margin: 0; padding: 0 8px; font: 12px ${SANS_FONT};
  color: var(--lb-ink); background: var(--lb-card); border: 1px solid var(--lb-border); border-radius: 5px;
}
.lb-view input { width: 110px; }
.lb-view button { cursor: pointer; white-space: nowrap; }
.lb-view button:hover { border-color: var(--lb-blue); }
.lb-view button:disabled { opacity: 0.4; cursor: default; }
.lb-view button[aria-pressed="true"] { background: var(--lb-blueTint); border-color: var(--lb-blue); font-weight: 600; }
.lb-view .lb-count { color: var(--lb-muted); font-size: 11px; }

.lb-view .lb-code { clear: both; max-height: 560px; border-radius: 6px; font-family: ${MONO_FONT}; }
.lb-view [data-value] { cursor: pointer; }
.lb-view .lb-lit { color: var(--lb-ink) !important; fill: var(--lb-ink); text-decoration: underline; background: var(--lb-mark); }
.lb-view span.lb-lit[data-defines] { outline: 1px solid var(--lb-ink); border-radius: 2px; }
.lb-view .lb-glow { fill: var(--lb-mark); }
.lb-view .lb-definition { stroke: var(--lb-ink); }
.lb-view .lb-match:not(g), .lb-view tr.lb-match td { background: var(--lb-purpleTint); }
.lb-view .lb-match.lb-current:not(g), .lb-view text.lb-match { outline: 1px solid var(--lb-purple); }
.lb-view div.lb-chosen, .lb-view tr.lb-chosen td { background: var(--lb-panel); }
.lb-view span.lb-chosen { background: var(--lb-blueTint); }
.lb-view :is(div, span).lb-chosen, .lb-view tr.lb-chosen td:first-child { box-shadow: inset 2px 0 var(--lb-blue); }
.lb-view .lb-lane { outline: 1px solid var(--lb-ink); outline-offset: -2px; }
.lb-view svg:has(.lb-chosen) [data-item]:not(.lb-chosen) { opacity: 0.3; }

.lb-view .lb-lanes div:has(> table) { scroll-padding-left: var(--pinned); }
.lb-view .lb-lanes tr > :nth-child(2) { position: sticky; z-index: 1; left: 0; background-color: var(--lb-paper); }
.lb-view .lb-lanes tr.lb-chosen > :nth-child(2) { background-color: var(--lb-panel); }
.lb-view .lb-lanes [colspan] > span { position: sticky; left: var(--pinned); right: 8px; }

.lb-view .lb-filtered > :not(.lb-match) { display: none; }
.lb-view .lb-filtered > tr.lb-match td { background: none; }
.lb-view .lb-sortable { cursor: pointer; }
.lb-view [aria-sort="ascending"]::after { content: " ▲"; }
.lb-view [aria-sort="descending"]::after { content: " ▼"; }

.lb-view .lb-panes { clear: both; display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: 8px; }
.lb-view .lb-panes + .lb-panes { margin-bottom: 6px; }
.lb-view .lb-panes > b { font: 600 12px/20px ${MONO_FONT}; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.lb-view .lb-panes .lb-code { max-height: none; padding: 4px 0 !important; }
.lb-view .lb-panes .lb-code > div { box-sizing: border-box; width: max-content; min-width: 100%; padding: 0 6px; border-left: 4px solid; }
.lb-view .lb-scroller, .lb-view .lb-panes .lb-scroller { position: relative; max-height: 340px; overflow-y: auto; }
.lb-view .lb-panes div.lb-chosen { background-color: var(--lb-mark) !important; box-shadow: none; }

.lb-view.lb-framed { border: 1px solid var(--lb-border); border-radius: 8px; background: var(--lb-paper); overflow: hidden; }
.lb-view .lb-bar { padding: 5px 8px; background: var(--lb-panel); border-bottom: 1px solid var(--lb-border); }
.lb-view .lb-bar .lb-title { flex: 1 1 120px; font-weight: 600; overflow-wrap: anywhere; }
.lb-view select { max-width: 300px; padding: 0 4px; }
.lb-view .lb-viewport { overflow: hidden; resize: vertical; min-height: 80px; cursor: grab; user-select: none; }
.lb-view .lb-viewport > svg { width: 100%; height: 100%; touch-action: pan-y; }
.lb-view:fullscreen { display: flex; flex-direction: column; }
.lb-view:fullscreen .lb-viewport { flex: 1; height: 0 !important; }
.lb-view .lb-legend { display: flex; flex-wrap: wrap; padding: 2px 8px; border-top: 1px solid var(--lb-border); }
.lb-view .lb-status {
  padding: 3px 8px; font: 11px/18px ${MONO_FONT}; color: var(--lb-muted); background: var(--lb-panel);
  border-top: 1px solid var(--lb-border); white-space: pre-wrap; overflow-wrap: anywhere; min-height: 18px;
}
.lb-view .lb-status mark { color: var(--lb-ink); background: var(--lb-mark); }
.lb-view [data-fold] { cursor: pointer; }
.lb-view g.lb-match > .lb-frame { stroke: var(--lb-purple); stroke-width: 3px; stroke-dasharray: 2 2; }
.lb-view .lb-selected > .lb-frame { stroke: var(--lb-ink) !important; stroke-width: 2.5px; }
.lb-view .lb-related > path:first-child { stroke-width: 3px; }
.lb-view .lb-focused [data-edge]:not(.lb-related) { opacity: 0.3; }

.lb-view .lb-passes { display: flex; height: 440px; resize: vertical; overflow: hidden; }
.lb-view .lb-passes .lb-code { flex: 1; position: relative; max-height: none; border-radius: 0; min-width: 0; }
.lb-view .lb-passes .lb-code > div { width: max-content; min-width: 100%; }
.lb-view .lb-passes .lb-cursor { outline: 1px solid var(--lb-blue); outline-offset: -1px; }
.lb-view .lb-passes .lb-code > .lb-match { box-shadow: -4px 0 var(--lb-purple); }
.lb-view:fullscreen .lb-passes { flex: 1; height: 0 !important; }
.lb-view .lb-timeline {
  flex: none; position: relative; width: 270px; overflow-y: auto; padding: 4px; border-right: 1px solid var(--lb-border);
}
.lb-view .lb-timeline button {
  display: grid; grid-template-columns: 1fr auto 52px; column-gap: 6px; align-items: baseline; width: 100%; height: auto;
  padding: 3px 6px; border-color: transparent; background: none; text-align: left; white-space: normal;
}
.lb-view .lb-timeline button[aria-pressed="true"] { background: var(--lb-blueTint); border-color: var(--lb-blue); }
.lb-view .lb-timeline .lb-match { box-shadow: inset 3px 0 var(--lb-purple); }
.lb-view .lb-timeline b { font-weight: inherit; }
.lb-view .lb-timeline span { color: var(--lb-muted); font-size: 11px; font-weight: normal; text-align: right; white-space: nowrap; }
.lb-view .lb-timeline i { grid-column: 1 / -1; height: 2px; margin-top: 2px; background: var(--lb-blue); opacity: 0.6; }
.lb-view .lb-timeline .lb-count { padding: 6px; }
`;

export function addStyles(document: Document): void {
  if (document.getElementById(STYLE_ID)) return;
  const style = document.createElement("style");
  style.id = STYLE_ID;
  style.textContent = rules + graphRules;
  document.head.append(style);
}
