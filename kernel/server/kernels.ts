/** Jupyter Server's routes for kernelspecs, kernels and sessions. A session ties a kernel to a notebook's path. */

import * as z from "zod";
import { KERNEL_NAME, kernelspec } from "../../renderers/notebook/format.js";
import { folderOf } from "../../renderers/notebook/paths.js";
import type { Folder } from "./folder.js";
import { HostedKernel } from "./hosted-kernel.js";
import { type Answer, type Call, HttpError, type Route, readJson } from "./http.js";

interface Session {
  readonly id: string;
  path: string;
  name: string;
  type: string;
  kernel: HostedKernel;
}

const specModel = {
  name: KERNEL_NAME,
  spec: {
    argv: ["lanebook", "kernel", "-f", "{connection_file}"],
    display_name: kernelspec.display_name,
    language: kernelspec.language,
    interrupt_mode: "message",
    env: {},
    metadata: {},
  },
  resources: {},
};

const kernelRequest = z.object({ id: z.string().nullish(), name: z.string().nullish(), path: z.string().nullish() });
const sessionFields = z.object({ path: z.string(), name: z.string(), type: z.string(), kernel: kernelRequest });
const sessionChange = sessionFields.partial();
const sessionRequest = sessionChange.required({ path: true });

function sessionModel({ kernel, ...fields }: Session) {
  return { ...fields, kernel: kernel.model, notebook: { path: fields.path, name: fields.name } };
}

function requireOurKernel(name: string | null | undefined): void {
  if (name && name !== KERNEL_NAME) throw new HttpError(404, `there is no kernel ${name}, only ${KERNEL_NAME}`);
}

async function noContent(work: Promise<void>): Promise<Answer> {
  await work;
  return { status: 204 };
}

export class Kernels {
  private readonly kernels = new Map<string, HostedKernel>();
  private readonly sessions = new Map<string, Session>();

  readonly routes: readonly Route[] = [
    [
      "GET",
      /^\/api\/kernelspecs\/?$/,
      () => ({ body: { default: KERNEL_NAME, kernelspecs: { lanebook: specModel } } }),
    ],
    ["GET", /^\/api\/kernelspecs\/([^/]+)$/, ({ subject }) => this.describeSpec(subject)],
    ["GET", /^\/api\/kernels\/?$/, () => ({ body: Array.from(this.kernels.values(), ({ model }) => model) })],
    ["POST", /^\/api\/kernels\/?$/, (call) => this.createKernel(call)],
    ["GET", /^\/api\/kernels\/([^/]+)$/, ({ subject }) => ({ body: this.find(subject).model })],
    ["DELETE", /^\/api\/kernels\/([^/]+)$/, ({ subject }) => noContent(this.stop(this.find(subject)))],
    ["POST", /^\/api\/kernels\/([^/]+)\/interrupt$/, ({ subject }) => noContent(this.find(subject).interrupt())],
    ["POST", /^\/api\/kernels\/([^/]+)\/restart$/, ({ subject }) => this.restart(this.find(subject))],
    ["GET", /^\/api\/sessions\/?$/, () => ({ body: Array.from(this.sessions.values(), sessionModel) })],
    ["POST", /^\/api\/sessions\/?$/, (call) => this.createSession(call)],
    ["GET", /^\/api\/sessions\/([^/]+)$/, ({ subject }) => ({ body: sessionModel(this.findSession(subject)) })],
    ["PATCH", /^\/api\/sessions\/([^/]+)$/, (call) => this.changeSession(call)],
    ["DELETE", /^\/api\/sessions\/([^/]+)$/, ({ subject }) => noContent(this.stop(this.findSession(subject).kernel))],
  ];

  constructor(private readonly folder: Pick<Folder, "nearestFolder">) {}

  find(id: string): HostedKernel {
    const kernel = this.kernels.get(id);
    if (!kernel) throw new HttpError(404, `Kernel does not exist: ${id}`);
    return kernel;
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.kernels.values(), (kernel) => this.stop(kernel)));
  }

  private describeSpec(name: string): Answer {
    requireOurKernel(name);
    return { body: specModel };
  }

  private start(name: string | null | undefined, folderPath: string): HostedKernel {
    requireOurKernel(name);
    const id = crypto.randomUUID();
    const cwd = (): string => {
      const session = [...this.sessions.values()].find(({ kernel }) => kernel.id === id);
      return this.folder.nearestFolder(session ? folderOf(session.path) : folderPath);
    };
    const kernel: HostedKernel = new HostedKernel(id, cwd, () => this.stop(kernel));
    this.kernels.set(kernel.id, kernel);
    return kernel;
  }

  private stop(kernel: HostedKernel): Promise<void> {
    this.kernels.delete(kernel.id);
    for (const session of this.sessions.values()) if (session.kernel === kernel) this.sessions.delete(session.id);
    return kernel.close();
  }

  private async createKernel(call: Call): Promise<Answer> {
    const { name, path } = await readJson(call, kernelRequest);
    const { model } = this.start(name, path ?? "");
    return { status: 201, body: model, headers: { Location: `/api/kernels/${model.id}` } };
  }

  private async restart(kernel: HostedKernel): Promise<Answer> {
    await kernel.restart();
    return { body: kernel.model };
  }

  private findSession(id: string): Session {
    const session = this.sessions.get(id);
    if (!session) throw new HttpError(404, `Session not found: ${id}`);
    return session;
  }

  private kernelFor(path: string, { id, name }: z.infer<typeof kernelRequest> = {}): HostedKernel {
    return id ? this.find(id) : this.start(name, folderOf(path));
  }

  /** A path has one session, so a reloaded page and a second tab find the same kernel. */
  private async createSession(call: Call): Promise<Answer> {
    const { path, name = "", type = "notebook", kernel } = await readJson(call, sessionRequest);
    const existing = [...this.sessions.values()].find((session) => session.path === path);
    const session = existing ?? { id: crypto.randomUUID(), path, name, type, kernel: this.kernelFor(path, kernel) };
    this.sessions.set(session.id, session);
    return { status: 201, body: sessionModel(session), headers: { Location: `/api/sessions/${session.id}` } };
  }

  private async changeSession(call: Call): Promise<Answer> {
    const { kernel, ...fields } = await readJson(call, sessionChange);
    const session = this.findSession(call.subject);
    const old = session.kernel;
    if (kernel) session.kernel = this.kernelFor(fields.path ?? session.path, kernel);
    Object.assign(session, fields);
    if (session.kernel !== old) await this.stop(old);
    return { body: sessionModel(session) };
  }
}
