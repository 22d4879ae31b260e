/** Who may speak to the server. Whoever may can run native code, so every request and websocket comes through here. */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { HttpError } from "./http.js";

/** Any port, since one may be forwarded to another. Other names could be an attacker's, pointed at loopback. */
const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?$/i;

function isSame(a: string, b: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(a), digest(b));
}

/** Returns the URL of a request that may pass. There is no cookie: it would also go to every other port of the host. */
export function admit(request: IncomingMessage, token: string): URL {
  const { host = "", origin, authorization = "" } = request.headers;
  if (!LOOPBACK_HOST.test(host)) throw new HttpError(403, "the Host must be localhost or a loopback address");
  if (origin !== undefined && origin.toLowerCase() !== `http://${host}`.toLowerCase()) {
    throw new HttpError(403, "requests from other pages are refused");
  }
  const address = `http://${host}${request.url}`;
  if (!request.url?.startsWith("/") || !URL.canParse(address)) throw new HttpError(400, "the URL is malformed");
  const url = new URL(address);
  const offered = /^(?:token|bearer) +(\S+)$/i.exec(authorization)?.[1] ?? url.searchParams.get("token") ?? "";
  if (!isSame(offered, token)) throw new HttpError(403, "this needs the token: open the URL that the server printed");
  return url;
}
