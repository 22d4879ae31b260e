/** Jupyter Server's API within the page: a `fetch` and a `WebSocket` that lead to the same routes and kernels as a server's. */
import type { Socket } from "../../server/client.js";
import { type Answer, dispatch, type Route, toHttpError } from "../../server/http.js";
import { Kernels } from "../../server/kernels.js";
import { contentsRoutes } from "./contents.js";
import type { Manifest } from "./manifest.js";
import { fetchPublished, type Shelf } from "./shelf.js";

const [OPEN, CLOSED] = [1, 3];

/** One end of a websocket. Each event comes in a task of its own, as from a network. */
class SocketEnd implements Socket {
  readonly protocol = "";
  readyState = OPEN;
  peer: SocketEnd | undefined;
  onopen: ((event: Event) => void) | undefined;
  onmessage: ((event: Event) => void) | undefined;
  onclose: ((event: Event) => void) | undefined;
  private readonly listeners: [type: string, listener: (event: MessageEvent) => void][] = [];
  private readonly inbox = new MessageChannel();

  constructor() {
    // Unlike timers, a channel is not slowed down in a tab that is hidden.
    this.inbox.port2.onmessage = ({ data: { type, data } }) => {
      const event = new MessageEvent(type, { data });
      this[`on${type as "open" | "message" | "close"}`]?.(event);
      for (const [wanted, listener] of this.listeners) if (wanted === type) listener(event);
      if (type === "close") this.inbox.port2.close();
    };
  }

  addEventListener(type: string, listener: (event: MessageEvent) => void): void {
    this.listeners.push([type, listener]);
  }

  deliver(type: "open" | "message" | "close", data?: unknown): void {
    if (type === "close") this.readyState = CLOSED;
    this.inbox.port1.postMessage({ type, data });
  }

  send(frame: ArrayBuffer | string): void {
    this.peer?.deliver("message", frame);
  }

  close(): void {
    for (const end of [this, this.peer]) end?.deliver("close");
  }
}

async function answerTo(request: Request, routes: readonly Route[]): Promise<Answer> {
  const body = new Uint8Array(await request.arrayBuffer());
  const incoming = {
    method: request.method,
    async *[Symbol.asyncIterator]() {
      yield body;
    },
  };
  try {
    return await dispatch(routes, incoming, new URL(request.url));
  } catch (error) {
    // What goes wrong in storage or on the network is the reader's to know.
    if (error instanceof DOMException || error instanceof TypeError)
      return { status: 507, body: { message: error.message } };
    const { status, message } = toHttpError(error);
    return { status, body: { message } };
  }
}

export function serveWithinPage(manifest: Manifest, shelf: Shelf): { fetch: unknown; WebSocket: unknown } {
  const kernels = new Kernels({ nearestFolder: (path) => path });
  const routes: Route[] = [
    ...kernels.routes,
    ...contentsRoutes(shelf),
    ["GET", /^\/static\/views\.js$/, async () => ({ body: await fetchPublished(manifest.views) })],
  ];

  class KernelSocket extends SocketEnd {
    constructor(address: string) {
      super();
      const { pathname, searchParams } = new URL(address);
      const kernel = kernels.find(pathname.split("/").at(-2) ?? "");
      this.peer = Object.assign(new SocketEnd(), { peer: this });
      this.deliver("open");
      kernel.connect(this.peer, searchParams.get("session_id") ?? "");
    }
  }

  async function fetch(request: Request): Promise<Response> {
    const { status = 200, body } = await answerTo(request, routes);
    return new Response(body instanceof Uint8Array ? new Blob([new Uint8Array(body)]) : JSON.stringify(body), {
      status,
    });
  }
  return { fetch, WebSocket: KernelSocket };
}
