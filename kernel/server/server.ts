/** The HTTP and websocket server. It listens on loopback only. */
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { BINARY_PROTOCOL } from "./framing.js";
import { admit } from "./guard.js";
import { type Answer, dispatch, HttpError, send, toHttpError } from "./http.js";
import { pageRoutes } from "./page.js";
import type { Workplace } from "./workplace.js";

const CHANNELS = /^\/api\/kernels\/([\w-]+)\/channels$/;

export interface Server {
  /** Without a slash at the end. */
  readonly url: string;
  readonly token: string;
  /** Also ends the local kernels. */
  close(): Promise<void>;
}

function chooseProtocol({ headers }: IncomingMessage): string {
  return headers["sec-websocket-protocol"]?.split(/\s*,\s*/).includes(BINARY_PROTOCOL) ? BINARY_PROTOCOL : "";
}

export async function startServer(
  workplace: Workplace,
  options: { port?: number; token?: string } = {},
): Promise<Server> {
  const token = options.token || randomBytes(24).toString("hex");
  const routes = [...pageRoutes(token, workplace.name), ...workplace.routes];
  const sockets = new WebSocketServer({
    noServer: true,
    handleProtocols: (_, request) => chooseProtocol(request) || false,
  });

  async function answer(request: IncomingMessage): Promise<Answer> {
    try {
      return await dispatch(routes, request, admit(request, token));
    } catch (error) {
      if (request.readableAborted) return { status: 400 };
      const { status, message } = toHttpError(error);
      return { status, body: { message, reason: null } };
    }
  }

  async function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    const url = admit(request, token);
    const kernelId = CHANNELS.exec(url.pathname)?.[1];
    if (!kernelId) throw new HttpError(404, "there is no websocket here");
    const sessionId = url.searchParams.get("session_id") ?? randomUUID();
    const connect = await workplace.openChannels({ kernelId, sessionId, protocol: chooseProtocol(request) });
    let isConnected = false;
    // This calls back at once, or never.
    sockets.handleUpgrade(request, stream, head, (socket) => {
      isConnected = true;
      socket.on("error", () => socket.terminate());
      connect(socket);
    });
    if (!isConnected) connect(undefined);
  }

  const server = createServer(async (request, response) => send(response, await answer(request)));
  server.on("upgrade", (request, stream, head) => {
    stream.on("error", () => stream.destroy());
    upgrade(request, stream, head).catch((error) => {
      const { status } = toHttpError(error);
      stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
    });
  });
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    token,
    async close() {
      server.close();
      server.closeAllConnections();
      for (const socket of sockets.clients) socket.terminate();
      await workplace.close();
    },
  };
}
