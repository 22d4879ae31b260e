/**
 * A remote Jupyter Server, or a user's server on a JupyterHub, as the explorer's workplace.
 *
 * Requests are relayed. So the page still speaks only to its own origin, never sees the remote token, and the remote
 * server needs no cross-origin settings.
 */
import { once } from "node:events";
import { WebSocket } from "ws";
import { KERNEL_NAME } from "../../renderers/notebook/format.js";
import { CONTENTS, saveRequest } from "./contents.js";
import { type Answer, type Call, HttpError, parseBody, type Route, readBody } from "./http.js";
import { refuseStale } from "./saving.js";
import type { ChannelRequest, Workplace } from "./workplace.js";

const RELAYED = /^\/api\/(?:kernelspecs|kernels|sessions|contents)(?:\/.*)?$/;
const HANDSHAKE_TIMEOUT_MS = 30_000;

function relayFrames(from: WebSocket, to: WebSocket): void {
  from.on("message", (frame: Buffer, binary) => to.send(frame, { binary }));
  from.on("close", () => to.close());
}

class Remote implements Workplace {
  readonly name: string;
  readonly routes: readonly Route[] = [
    ["PUT", CONTENTS, (call) => this.save(call)],
    ...["GET", "POST", "PATCH", "DELETE"].map((method): Route => [method, RELAYED, (call) => this.relay(call)]),
  ];
  private readonly headers: Record<string, string>;
  private lastSave: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly base: string,
    token: string,
  ) {
    this.name = new URL(base).host;
    this.headers = token ? { Authorization: `token ${token}` } : {};
  }

  async request(method: string, path: string, body?: Buffer<ArrayBuffer>): Promise<{ status: number; body: Buffer }> {
    try {
      const headers = { ...this.headers, "Content-Type": "application/json" };
      const response = await fetch(this.base + path, { method, body, headers, redirect: "manual" });
      return { status: response.status, body: Buffer.from(await response.arrayBuffer()) };
    } catch (error) {
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new HttpError(503, `${this.base} cannot be reached: ${message}`);
    }
  }

  async openChannels({ kernelId, sessionId, protocol }: ChannelRequest) {
    const path = `/api/kernels/${kernelId}/channels?session_id=${encodeURIComponent(sessionId)}`;
    const options = { headers: this.headers, handshakeTimeout: HANDSHAKE_TIMEOUT_MS };
    const remote = new WebSocket(this.base.replace(/^http/, "ws") + path, protocol ? [protocol] : [], options);
    remote.on("error", () => remote.terminate());
    // Nothing is read until there is a client to pass it to.
    remote.on("open", () => remote.pause());
    await once(remote, "open").catch((error) => {
      throw new HttpError(502, `the remote kernel cannot be reached: ${error.message}`);
    });
    return (socket: WebSocket | undefined) => {
      if (!socket) return remote.terminate();
      relayFrames(socket, remote);
      relayFrames(remote, socket);
      remote.resume();
    };
  }

  /** The remote kernels keep running, as they do when a JupyterLab tab is closed. */
  async close(): Promise<void> {}

  private async relay({ request, url }: Call): Promise<Answer> {
    const method = request.method ?? "GET";
    const query = new URLSearchParams(url.search);
    query.delete("token");
    return this.request(method, `${url.pathname}?${query}`, method === "GET" ? undefined : await readBody(request));
  }

  private async hashOf(route: string): Promise<string | null> {
    const { status, body } = await this.request("GET", `${route}?content=0&hash=1`);
    if (status === 404) return null;
    if (status !== 200) throw new HttpError(502, `${this.base} answered ${status}`);
    const { hash } = JSON.parse(body.toString());
    if (!hash) throw new HttpError(502, "the remote server gives no hashes; safe saving needs jupyter_server 2.11");
    return hash;
  }

  /** Jupyter Server takes any save, so a stale one is refused here, and saves take turns. */
  private async save({ request, url, subject }: Call): Promise<Answer> {
    const bytes = await readBody(request);
    const { base_hash } = parseBody(bytes, saveRequest);
    const saved = this.lastSave.then(async () => {
      if (base_hash !== undefined) refuseStale(subject, base_hash, await this.hashOf(url.pathname));
      const answer = await this.request("PUT", url.pathname, bytes);
      if (base_hash === undefined || answer.status >= 300) return answer;
      return { ...answer, body: { ...JSON.parse(answer.body.toString()), hash: await this.hashOf(url.pathname) } };
    });
    this.lastSave = saved.catch(() => undefined);
    return saved;
  }
}

/** Takes the URL as Jupyter prints it, with `/lab` or `/tree` and a token, or without. */
export async function remoteWorkplace(url: URL, defaultToken: string): Promise<Workplace> {
  const base = url.origin + url.pathname.replace(/(?<!\/user)\/(?:lab|tree)(?:\/.*)?$|\/$/, "");
  const remote = new Remote(base, url.searchParams.get("token") ?? defaultToken);
  const { status, body } = await remote.request("GET", "/api/kernelspecs");
  if ([302, 401, 403].includes(status)) {
    throw new HttpError(status, `${base} wants a valid token; set JUPYTER_TOKEN, or add ?token= to the URL`);
  }
  if (status !== 200) throw new HttpError(status, `${base} is not a running Jupyter server: it answered ${status}`);
  if (!body.includes(`"${KERNEL_NAME}"`)) {
    throw new HttpError(404, `${base} has no kernel ${KERNEL_NAME}; run 'lanebook install' there`);
  }
  return remote;
}
