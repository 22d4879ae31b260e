/** The style sheet of live graphs, on top of that of all views. */
import { MONO_FONT } from "../metrics.js";

/** What JupyterLab's bars take of the window, which is more than those of the explorer or a report do. */
const PAGE_BARS = 150;

export const graphRules = `
.lb-view.lb-graph { display: flex; flex-direction: column; box-sizing: border-box; max-height: max(360px, 100vh - ${PAGE_BARS}px); }
.lb-view.lb-graph > * { flex: none; }
.lb-view.lb-graph > .lb-viewport { flex: 0 1 auto; position: relative; }
.lb-view.lb-graph:fullscreen > .lb-viewport { flex: 1; }
.lb-view.lb-graph .lb-viewport > svg { position: absolute; }
.lb-view.lb-graph .lb-note { padding: 3px 8px; font-size: 12px; border-top: 1px solid var(--lb-border); }
.lb-view.lb-graph .lb-note:empty { display: none; }
.lb-view.lb-graph .lb-bar .lb-title { flex-basis: 100px; }
.lb-view.lb-graph select { max-width: 200px; }
@media print { .lb-view.lb-graph { break-inside: avoid; } }

.lb-view.lb-graph .lb-related > path:first-child { stroke-width: max(3px, var(--lb-width)); }
.lb-view.lb-graph .lb-focused [data-edge][data-hot]:not(.lb-related) { opacity: 0.6; }

.lb-view .lb-distant :is(.lb-captions, [data-node] > :not(.lb-frame), [data-cluster] > text) { display: none; }
.lb-view .lb-distant [data-node]:not([data-cluster]) > .lb-frame { fill: var(--lb-band); }
.lb-view .lb-distant :is(.lb-frame, [data-edge] > path) { vector-effect: non-scaling-stroke; }
.lb-view .lb-distant [data-edge] > path:first-child { stroke-width: calc(0.6 * var(--lb-width)); }
.lb-view .lb-names { pointer-events: none; }
.lb-view .lb-cluster-name { font-weight: bold; fill: var(--lb-blue); stroke: var(--lb-paper); stroke-width: 0.3em; paint-order: stroke; }

.lb-view .lb-outline, .lb-view .lb-nest { display: flex; flex-wrap: wrap; align-items: center; align-content: flex-start; gap: 2px; }
.lb-view .lb-outline {
  position: absolute; inset: 0; padding: 6px; overflow-y: auto; font: 11px/15px ${MONO_FONT}; cursor: auto;
  background: var(--lb-paper); border-left: 1px solid var(--lb-border);
}
.lb-view .lb-outline[hidden] { display: none; }
.lb-view .lb-nest { padding: 2px 3px; border: 1px solid var(--lb-border); border-radius: 5px; cursor: pointer; }
.lb-view .lb-nest[data-look="loop"] { border-color: var(--lb-blue); background: var(--lb-loop); }
.lb-view .lb-nest > span { margin-right: 4px; color: var(--lb-muted); }
.lb-view .lb-nest > span > b { color: var(--lb-blue); }
.lb-view .lb-chip { padding: 0 3px; min-width: 3px; min-height: 11px; border: 1px solid var(--lb-border); border-radius: 3px; cursor: pointer; }
.lb-view .lb-chip[data-look="dead"] { border-style: dashed; color: var(--lb-muted); }
.lb-view .lb-chip:hover, .lb-view .lb-outline .lb-selected { outline: 2px solid var(--lb-ink); }
`;
