/** Routes, and answers in the form that Jupyter's clients expect. */
import type { ServerResponse } from "node:http";
import type * as z from "zod";
import { NotebookError } from "../../renderers/notebook/format.js";

const LARGEST_BODY_MB = 256;

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** It yields the pieces of its body. */
interface Incoming extends AsyncIterable<Uint8Array<ArrayBuffer>> {
  readonly method?: string;
}

export interface Call {
  readonly request: Incoming;
  readonly url: URL;
  /** What the route's pattern captured, decoded. */
  readonly subject: string;
}

/** A body is sent as JSON unless it is a buffer. */
export interface Answer {
  readonly status?: number;
  readonly body?: unknown;
  readonly headers?: Record<string, string>;
}

export type Route = readonly [method: string, pattern: RegExp, handle: (call: Call) => Answer | Promise<Answer>];

const FILE_FAULTS: Record<string, [number, string]> = {
  ENOENT: [404, "there is no such file or folder"],
  ENOTDIR: [404, "there is no such folder"],
  ELOOP: [404, "the link leads nowhere"],
  EACCES: [403, "permission denied"],
  EPERM: [403, "permission denied"],
  EROFS: [403, "the file system is read-only"],
  EEXIST: [409, "it exists already"],
  EISDIR: [400, "it is a folder"],
  ENOTEMPTY: [400, "the folder is not empty"],
  ENAMETOOLONG: [400, "the name is too long"],
  EINVAL: [400, "that name cannot be used"],
  ENOSPC: [507, "the disk is full"],
};

export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof NotebookError || error instanceof URIError) return new HttpError(400, error.message);
  const fault = FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ""];
  if (fault) return new HttpError(...fault);
  console.error("lanebook: internal error, please report it:", error);
  return new HttpError(500, "an internal error, which the server has printed");
}

export async function readBody(request: Incoming): Promise<ArrayBuffer> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= LARGEST_BODY_MB * 2 ** 20) chunks.push(chunk);
  }
  if (size > LARGEST_BODY_MB * 2 ** 20) throw new HttpError(413, `a request may hold at most ${LARGEST_BODY_MB} MB`);
  return new Blob(chunks).arrayBuffer();
}

export function parseBody<Body>(bytes: ArrayBuffer, shape: z.ZodType<Body>): Body {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes) || "{}");
  } catch {
    throw new HttpError(400, "the request is not JSON");
  }
  const { data, error } = shape.safeParse(value);
  if (error) throw new HttpError(400, `bad request: ${[...error.issues[0].path, error.issues[0].message].join(": ")}`);
  return data;
}

export async function readJson<Body>({ request }: Call, shape: z.ZodType<Body>): Promise<Body> {
  return parseBody(await readBody(request), shape);
}

export async function dispatch(routes: readonly Route[], request: Incoming, url: URL): Promise<Answer> {
  const matching = routes.filter(([, pattern]) => pattern.test(url.pathname));
  const route = matching.find(([method]) => method === request.method);
  if (matching.length === 0) throw new HttpError(404, `there is nothing at ${url.pathname}`);
  if (!route) throw new HttpError(405, `${url.pathname} does not take ${request.method}`);
  const [, pattern, handle] = route;
  return handle({ request, url, subject: decodeURIComponent(pattern.exec(url.pathname)?.[1] ?? "") });
}

export function send(response: ServerResponse, { status = 200, body, headers }: Answer): void {
  response.writeHead(status, {
    "Content-Type": "application/json",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    ...headers,
  });
  response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
}
