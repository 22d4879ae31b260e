/** How a notebook's text and outputs look, in the explorer and in a report. */
import { MONO_FONT, SANS_FONT } from "../metrics.js";
import { colorVariables, fixedColor } from "../theme.js";

const tokenKinds = ["keyword", "type", "value", "symbol", "number", "string", "comment"];

export const notebookStyles = `
:root { ${colorVariables()} --mono: ${MONO_FONT}; --hairline: color-mix(in srgb, var(--lb-border) 50%, transparent); }
body { margin: 0; color: var(--lb-ink); background: var(--lb-paper); font: 14px/1.5 ${SANS_FONT}; }
a { color: var(--lb-blue); }
${tokenKinds.map((kind) => `.tok-${kind} { color: var(--lb-${kind}); }`).join("\n")}

.prose { font-size: 15px; line-height: 1.6; overflow-wrap: anywhere; contain: paint; }
.prose > :is(p, ul, ol, blockquote) { max-width: 50em; }
.prose > * { margin: 0.6em 0; }
.prose :is(h1, h2, h3, h4) { margin: 1em 0 0.4em; line-height: 1.25; font-weight: 600; break-after: avoid; }
.prose h1 { margin-top: 0.3em; font-size: 27px; letter-spacing: -0.01em; }
.prose h2 { font-size: 20px; }
.prose h3 { font-size: 16px; }
.prose code { padding: 1px 4px; border-radius: 4px; background: var(--lb-panel); font: 0.86em var(--mono); }
.prose pre, .source { padding: 8px 12px; border-radius: 6px; background: var(--lb-panel); overflow-x: auto; }
.prose pre code { padding: 0; }
.prose blockquote { padding-left: 14px; border-left: 3px solid var(--lb-border); color: var(--lb-muted); }
.prose table { display: block; overflow-x: auto; border-collapse: collapse; font-size: 14px; overflow-wrap: normal; }
.prose :is(th, td) { padding: 4px 16px 4px 0; border-bottom: 1px solid var(--hairline); text-align: left; }
.prose img, .stored img { max-width: 100%; }

.source { margin: 0; font: 13px/1.5 var(--mono); }
.output { margin: 8px 0; }
.output > pre, .static > pre { margin: 0; padding: 2px 12px; font: 12.5px/1.5 var(--mono); overflow: auto; }
.output pre:is(.error, .warning) { padding: 8px 12px; border-left: 3px solid var(--lb-orange); border-radius: 0 6px 6px 0; }
.output pre.error { background: var(--lb-orangeTint); }
.stored {
  padding: 6px; border-radius: 6px; color-scheme: light; color: ${fixedColor("ink")}; background: ${fixedColor("paper")};
  overflow-x: auto; contain: paint;
}
.downloads { margin: 2px 0; color: var(--lb-muted); font-size: 11px; }
`;
