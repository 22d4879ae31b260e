/** What answers Jupyter Server's API behind the guard: a folder on this machine, or a remote server. */
import { basename } from "node:path";
import type { WebSocket } from "ws";
import { version } from "../package.js";
import { contentsRoutes } from "./contents.js";
import { Folder } from "./folder.js";
import type { Route } from "./http.js";
import { Kernels } from "./kernels.js";

export interface ChannelRequest {
  readonly kernelId: string;
  readonly sessionId: string;
  /** The subprotocol that the client will get, or "" for JSON. */
  readonly protocol: string;
}

export interface Workplace {
  readonly name: string;
  readonly routes: readonly Route[];
  /** Rejects if there is no such kernel. The result takes the client's websocket, or nothing if the handshake failed. */
  openChannels(request: ChannelRequest): Promise<(socket: WebSocket | undefined) => void>;
  close(): Promise<void>;
}

export function localWorkplace(root: string): Workplace {
  const folder = new Folder(root);
  const kernels = new Kernels(folder);
  return {
    name: basename(folder.root),
    routes: [["GET", /^\/api\/?$/, () => ({ body: { version } })], ...kernels.routes, ...contentsRoutes(folder)],
    async openChannels({ kernelId, sessionId }) {
      const kernel = kernels.find(kernelId);
      return (socket) => socket && kernel.connect(socket, sessionId);
    },
    close: () => kernels.close(),
  };
}
