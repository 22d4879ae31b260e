/** The explorer's page and scripts, from the build. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../package.js";
import type { Answer, Route } from "./http.js";

/** CodeMirror and the views write styles. Nothing but the server's own scripts runs, and nothing else is fetched. */
const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "connect-src 'self'",
  "style-src 'unsafe-inline'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const bundles = {
  explorer: "explorer/explorer.js",
  views: "standalone/lanebook-views.js",
  worker: "browser/worker.js",
  live: "browser/live.js",
  site: "browser/site.js",
};

export const ICON = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><path d='M2 2v12M6 2v12M10 2v12M14 2v6' stroke='%230a68b4' stroke-width='2.6'/></svg>`;

export function readBundle(name: keyof typeof bundles): Buffer {
  try {
    return readFileSync(join(packageRoot, "dist", bundles[name]));
  } catch (error) {
    (error as Error).message += "; 'npm run build' makes it";
    throw error;
  }
}

function script(name: keyof typeof bundles): Answer {
  return { body: readBundle(name), headers: { "Content-Type": "text/javascript; charset=utf-8" } };
}

/** `place` is what the page calls the folder or the remote server. */
export function pageRoutes(token: string, place: string): Route[] {
  const html = `<!doctype html>
<html lang="en" data-place="${encodeURIComponent(place)}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Lanebook</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<script defer src="/static/explorer.js?token=${encodeURIComponent(token)}"></script>
<noscript>The explorer needs JavaScript. A file from <code>lanebook report</code> reads without it.</noscript>
</html>
`;
  const headers = { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": PAGE_POLICY };
  return [
    ["GET", /^\/$/, () => ({ body: Buffer.from(html), headers })],
    ["GET", /^\/static\/explorer\.js$/, () => script("explorer")],
    ["GET", /^\/static\/views\.js$/, () => script("views")],
  ];
}
