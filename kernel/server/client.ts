/** One client of a kernel. It outlives its websocket: what it misses while away is sent when it returns. */
import { decodeFrame, type Envelope, encodeFrame, type Frame } from "./framing.js";

/** A closed tab never returns, so there is an end to what is kept for it. */
const LONGEST_ABSENCE_MS = 10 * 60_000;
const MOST_MISSED_CHARACTERS = 64 * 2 ** 20;

/** The server's end of a websocket. */
export interface Socket {
  /** The subprotocol, or "" for JSON. */
  readonly protocol: string;
  readonly readyState: number;
  send(frame: ArrayBuffer | string): void;
  close(): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: () => void): void;
}

const OPEN = 1;

interface ClientEvents {
  readonly onRequest: (envelope: Envelope) => void;
  readonly onGone: () => void;
}

export class Client {
  private socket: Socket | undefined;
  private missed: Envelope[] = [];
  private missedCharacters = 0;
  private absence: ReturnType<typeof setTimeout> | undefined;
  private isGone = false;

  constructor(private readonly events: ClientEvents) {}

  get isConnected(): boolean {
    return this.socket !== undefined;
  }

  attach(socket: Socket): void {
    this.socket?.close();
    this.socket = socket;
    clearTimeout(this.absence);
    socket.addEventListener("message", ({ data }) => this.receive(data as Frame, socket.protocol));
    socket.addEventListener("close", () => {
      if (this.socket !== socket) return;
      this.socket = undefined;
      this.absence = setTimeout(() => this.close(), LONGEST_ABSENCE_MS);
    });
    this.missedCharacters = 0;
    for (const envelope of this.missed.splice(0)) this.send(envelope);
  }

  send(envelope: Envelope): void {
    const { socket } = this;
    if (this.isGone) return;
    if (socket?.readyState === OPEN) {
      socket.send(encodeFrame(envelope, socket.protocol));
      return;
    }
    this.missed.push(envelope);
    this.missedCharacters += JSON.stringify(envelope).length;
    if (this.missedCharacters > MOST_MISSED_CHARACTERS) this.close();
  }

  close(): void {
    clearTimeout(this.absence);
    this.isGone = true;
    this.socket?.close();
    this.socket = undefined;
    this.missed = [];
    this.events.onGone();
  }

  private receive(frame: Frame, protocol: string): void {
    try {
      this.events.onRequest(decodeFrame(frame, protocol));
    } catch (error) {
      console.error(`lanebook: ignored a websocket message: ${(error as Error).message}`);
    }
  }
}
