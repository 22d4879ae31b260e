/**
 * A remote Jupyter Server, or a user's server on a JupyterHub, as the explorer's workplace.
 *
 * Requests are relayed. So the page still speaks only to its own origin, never sees the remote token, and the remote
 * server needs no cross-origin settings.
 *
 * A large save over a slow link may take any time, so no request has a deadline. Instead the server is asked for its
 * version while anything waits on it, and all that waits is given up when that gets no answer.
 */
import { once } from "node:events";
import { WebSocket } from "ws";
import { KERNEL_NAME } from "../../renderers/notebook/format.js";
import { CONTENTS, refuseStale, saveRequest } from "./contents-api.js";
import { type Answer, type Call, HttpError, parseBody, type Route, readBody } from "./http.js";
import type { ChannelRequest, Workplace } from "./workplace.js";

const RELAYED = /^\/api\/(?:kernelspecs|kernels|sessions|contents)(?:\/.*)?$/;
const PULSE_MS = 3000;
const LONGEST_SILENCE_MS = 10_000;

function relayFrames(from: WebSocket, to: WebSocket): void {
  from.on("message", (frame: Buffer, binary) => to.send(frame, { binary }));
  from.on("close", () => to.close());
}

class Remote implements Workplace {
  readonly name: string;
  readonly routes: readonly Route[] = [
    ["PUT", CONTENTS, (call) => this.save(call)],
    ["DELETE", CONTENTS, (call) => this.remove(call)],
    ...["GET", "POST", "PATCH", "DELETE"].map((method): Route => [method, RELAYED, (call) => this.relay(call)]),
  ];
  private readonly headers: Record<string, string>;
  private lastSave: Promise<unknown> = Promise.resolve();
  /** A way to give up each open request and websocket. */
  private readonly waiting = new Set<() => void>();
  private readonly pulse = setInterval(() => this.takePulse(), PULSE_MS).unref();

  constructor(
    private readonly base: string,
    token: string,
  ) {
    this.name = new URL(base).host;
    this.headers = token ? { Authorization: `token ${token}` } : {};
  }

  async request(method: string, path: string, body?: ArrayBuffer): Promise<{ status: number; body: Buffer }> {
    const controller = new AbortController();
    const giveUp = () => controller.abort(new Error("it does not answer"));
    this.waiting.add(giveUp);
    try {
      const headers = { ...this.headers, "Content-Type": "application/json" };
      const response = await fetch(this.base + path, {
        method,
        body,
        headers,
        redirect: "manual",
        signal: controller.signal,
      });
      return { status: response.status, body: Buffer.from(await response.arrayBuffer()) };
    } catch (error) {
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new HttpError(503, `${this.base} cannot be reached: ${message}`);
    } finally {
      this.waiting.delete(giveUp);
    }
  }

  async openChannels({ kernelId, sessionId, protocol }: ChannelRequest) {
    const path = `/api/kernels/${kernelId}/channels?session_id=${encodeURIComponent(sessionId)}`;
    const options = { headers: this.headers };
    const remote = new WebSocket(this.base.replace(/^http/, "ws") + path, protocol ? [protocol] : [], options);
    const giveUp = () => remote.terminate();
    this.waiting.add(giveUp);
    remote.on("close", () => this.waiting.delete(giveUp));
    remote.on("error", giveUp);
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
  async close(): Promise<void> {
    clearInterval(this.pulse);
    for (const giveUp of this.waiting) giveUp();
  }

  private async takePulse(): Promise<void> {
    const waiting = [...this.waiting];
    if (waiting.length === 0) return;
    try {
      const signal = AbortSignal.timeout(LONGEST_SILENCE_MS);
      await (await fetch(`${this.base}/api`, { headers: this.headers, redirect: "manual", signal })).arrayBuffer();
    } catch {
      for (const giveUp of waiting) giveUp();
    }
  }

  /** Jupyter Server would delete a folder with all that is in it. */
  private async remove(call: Call): Promise<Answer> {
    const listing = await this.request("GET", `${call.url.pathname}?type=directory`);
    // It answers 400 for a file.
    if (listing.status !== 200) return listing.status === 400 ? this.relay(call) : listing;
    if (JSON.parse(listing.body.toString()).content.length > 0) throw new HttpError(400, "the folder is not empty");
    return this.relay(call);
  }

  private async relay({ request, url }: Call): Promise<Answer> {
    const method = request.method ?? "GET";
    const query = new URLSearchParams(url.search);
    query.delete("token");
    const body = method === "GET" ? undefined : await readBody(request);
    const answer = await this.request(method, `${url.pathname}?${query}`, body);
    // The page would take a 403 to be about its own token.
    if (answer.status === 403 && !CONTENTS.test(url.pathname))
      throw new HttpError(503, `${this.base} refuses the token`);
    return answer;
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
