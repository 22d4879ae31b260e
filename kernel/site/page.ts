/** The one page of a site. */
import { escapeHtml } from "../../renderers/notebook/markup.js";
import { FILES_FOLDER, MANIFEST_ID, type Manifest } from "../browser/site/manifest.js";
import { ICON } from "../server/page.js";

/** Only the site's own script runs, and nothing is fetched from elsewhere. A worker from a blob is held to this too. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src blob:",
  "connect-src 'self'",
  "style-src 'unsafe-inline'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/** By this, a folder is known to hold an earlier site, which may be replaced. */
export const GENERATOR = '<meta name="generator" content="lanebook site">';

export function sitePage(name: string, manifest: Manifest, script: string): string {
  return `<!doctype html>
<html lang="en" data-place="${escapeHtml(encodeURIComponent(name))}">
<meta charset="utf-8">
${GENERATOR}
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Lanebook</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<script type="application/json" id="${MANIFEST_ID}">${JSON.stringify(manifest).replaceAll("<", "\\u003c")}</script>
<script defer src="${FILES_FOLDER}/${script}"></script>
<noscript>This site needs JavaScript.</noscript>
</html>
`;
}
