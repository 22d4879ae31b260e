/**
 * The Jupyter protocol on top of a session, for any transport.
 *
 * Shell requests are answered one after another; control requests at once. Each is wrapped in `busy` and `idle`.
 */
import { KERNEL_ENDED, RUNS_MESSAGE } from "../../renderers/notebook/execution.js";
import { host } from "../../src/host/index.js";
import { hostTarget } from "../../src/targets/index.js";
import { version } from "../package.js";
import { complete, completeness, inspect } from "../session/assist.js";
import { Session } from "../session/session.js";
import { History } from "./history.js";
import { Journal } from "./journal.js";
import {
  type Fields,
  type Message,
  numberField,
  PROTOCOL_VERSION,
  textField,
  toCodePoints,
  toOffset,
} from "./messages.js";
import { errorContent, outputMessage } from "./outputs.js";

export interface KernelOptions {
  /** Sends a message to every client, on iopub. */
  readonly publish: (message: Message) => void;
  /** Called once a shutdown request has been answered and the session is closed. */
  readonly onShutdown: (restart: boolean) => void;
  /** Where `%load` looks for files. */
  readonly cwd?: string;
}

interface Request {
  readonly message: Message;
  readonly reply: (message: Message) => void;
}

/** Requests that a client sent along with a failing cell may still be on their way when it fails. */
const ABORT_WINDOW_MS = 20;

const kernelInfo = {
  protocol_version: PROTOCOL_VERSION,
  implementation: "lanebook",
  implementation_version: version,
  language_info: {
    name: "lanebook",
    version,
    mimetype: "text/x-lanebook",
    file_extension: ".mlir",
    pygments_lexer: "text",
  },
  banner: `Lanebook ${version}: paste MLIR, LLVM IR or %%c, and try %help.`,
  help_links: [],
  supported_features: [],
};

/** What of this machine shapes an output. Clients store `language_info` in the notebook, where `report --check` reads it. */
function describeTarget(): string {
  const { platform, browser } = host.engine;
  const machine = browser ?? platform.split(" ")[1];
  return `${machine} ${hostTarget().name}, ${host.files.nameOf(host.clangPath() ?? "no clang")}`;
}

export class Kernel {
  private readonly id = crypto.randomUUID();
  private readonly session: Session;
  private readonly history = new History();
  private readonly journal = new Journal();
  private executionCount = 0;
  private shell = Promise.resolve();
  private received = 0;
  private answered = 0;
  /** The shell requests up to this one were queued behind a cell that failed. */
  private abortedThrough = 0;
  private closed = false;

  private readonly handlers = new Map<string, (request: Message) => Fields | Promise<Fields>>([
    ["kernel_info_request", () => this.describe()],
    ["execute_request", (request) => this.execute(request)],
    ["complete_request", ({ content }) => this.complete(content)],
    ["inspect_request", ({ content }) => this.inspect(content)],
    ["is_complete_request", ({ content }) => completeness(textField(content, "code"))],
    ["history_request", ({ content }) => ({ history: this.history.answer(content) })],
    ["comm_info_request", () => ({ comms: {} })],
    ["interrupt_request", () => this.interrupt().then(() => ({}))],
    ["shutdown_request", ({ content }) => this.close().then(() => ({ restart: content.restart === true }))],
  ]);

  constructor(private readonly options: KernelOptions) {
    this.session = new Session(options.cwd);
  }

  /** Takes a request, and resolves when it has been answered. A transport need not wait for that. */
  receive(channel: "shell" | "control", message: Message, reply: Request["reply"]): Promise<void> {
    if (message.header.msg_type === RUNS_MESSAGE) return this.answerAboutRuns(message);
    this.journal.noteRequest(message);
    if (channel === "control" && message.header.msg_type !== "execute_request") return this.answer({ message, reply });
    this.received++;
    this.shell = this.shell.then(async () => {
      if (!this.closed) await this.answer({ message, reply });
      this.answered++;
    });
    return this.shell;
  }

  /** What a new subscriber to iopub is greeted with. */
  welcome(subscription: string): Message {
    return this.message("iopub_welcome", { subscription });
  }

  /** Where the cells that start from now on look for files. */
  moveTo(cwd: string): void {
    this.session.moveTo(cwd);
  }

  /** Stops the running cell, if there is one. */
  interrupt(): Promise<void> {
    return this.session.interrupt();
  }

  /** Ends the child processes and removes their files. */
  close(): Promise<void> {
    this.closed = true;
    return this.session.close();
  }

  private message(type: string, content: Fields, parent?: Message): Message {
    const header = {
      msg_id: crypto.randomUUID(),
      msg_type: type,
      session: this.id,
      username: "lanebook",
      date: new Date().toISOString(),
      version: PROTOCOL_VERSION,
    };
    return { header, parent_header: parent?.header ?? {}, metadata: {}, content };
  }

  private publish(type: string, content: Fields, parent: Message): void {
    const message = this.message(type, content, parent);
    this.journal.notePublished(message);
    this.options.publish(message);
  }

  /** At once, and with no `idle`, which would have a server take a running cell for finished. */
  private async answerAboutRuns(request: Message): Promise<void> {
    const content = this.journal.answer(request.content);
    if (content) this.publish(RUNS_MESSAGE, content, request);
  }

  private async answer({ message, reply }: Request): Promise<void> {
    const type = message.header.msg_type;
    this.publish("status", { execution_state: "busy" }, message);
    if (type.endsWith("_request")) {
      reply(this.message(type.replace(/_request$/, "_reply"), await this.replyContent(message), message));
    } else if (type === "comm_open") {
      this.publish("comm_close", { comm_id: message.content.comm_id, data: {} }, message);
    }
    this.publish("status", { execution_state: "idle" }, message);
    if (type === "shutdown_request") this.options.onShutdown(message.content.restart === true);
  }

  private async replyContent(request: Message): Promise<Fields> {
    try {
      const handler = this.handlers.get(request.header.msg_type);
      if (!handler) throw new TypeError(`Lanebook does not support ${request.header.msg_type}`);
      return { status: "ok", ...(await handler(request)) };
    } catch (error) {
      return { status: "error", execution_count: this.executionCount, ...errorContent(error as Error) };
    }
  }

  private describe(): Fields {
    // A client is here, so a cell will follow. The executor starts only after the reply has left.
    setTimeout(() => this.session.warmUp());
    return { ...kernelInfo, language_info: { ...kernelInfo.language_info, target: describeTarget() } };
  }

  private async execute(request: Message): Promise<Fields> {
    const { silent = false, store_history = true, stop_on_error = true } = request.content;
    const code = textField(request.content, "code");
    if ((!silent && this.answered < this.abortedThrough) || this.journal.isCalledOff(request)) {
      const failure = { name: "Aborted", message: "not run, because an earlier cell failed" };
      return { status: "error", execution_count: this.executionCount, ...errorContent(failure) };
    }
    if (!silent && store_history) this.history.add(++this.executionCount, code);
    const execution_count = this.executionCount;
    if (!silent) this.publish("execute_input", { code, execution_count }, request);

    const outcome = await this.session.execute({ name: `In[${execution_count}]`, text: code }, (output) => {
      if (!silent) this.publish(...outputMessage(output, execution_count), request);
    });
    const failure = this.closed ? KERNEL_ENDED : outcome;
    if (!failure) return { execution_count, payload: [], user_expressions: {} };
    if (!silent) this.publish("error", errorContent(failure), request);
    if (!silent && stop_on_error) {
      await new Promise((resolve) => setTimeout(resolve, ABORT_WINDOW_MS));
      this.abortedThrough = this.received;
    }
    return { status: "error", execution_count, ...errorContent(failure) };
  }

  private async complete(content: Fields): Promise<Fields> {
    const { code, cursor } = codeAndCursor(content);
    const { matches, start, end } = await complete(this.session.state, code, cursor, this.session.cwd);
    return { matches, cursor_start: toCodePoints(code, start), cursor_end: toCodePoints(code, end), metadata: {} };
  }

  private async inspect(content: Fields): Promise<Fields> {
    const { code, cursor } = codeAndCursor(content);
    const text = await inspect(this.session.state, code, cursor);
    return { found: text !== undefined, data: text === undefined ? {} : { "text/plain": text }, metadata: {} };
  }
}

function codeAndCursor(content: Fields): { code: string; cursor: number } {
  const code = textField(content, "code");
  return { code, cursor: toOffset(code, numberField(content, "cursor_pos") ?? code.length) };
}
