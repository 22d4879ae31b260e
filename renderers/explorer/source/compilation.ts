/**
 * Asks a kernel about one saved version of a file, with the commands that a notebook would use.
 *
 * Each version gets a kernel of its own, so that no function of an earlier one is left to be inlined.
 */
import { errorText, executeCell } from "../../notebook/execution.js";
import { emptyCell, type Output } from "../../notebook/format.js";
import { nameOf } from "../../notebook/paths.js";
import { mimeType } from "../../payloads/mime.js";
import { type LoopReport, loopsPayload } from "../../payloads/text.js";
import { KernelLink } from "../kernel-link.js";
import { verdictsSession } from "../sessions.js";
import { type Project, projectsOf } from "./project.js";

const TAKES_FLAGS = /\.(?:c|cpp|cc|cxx|rs)$/i;
const IR = /\.(?:ll|mlir)$/i;

export interface Compiled {
  /** The cell that defines the file. */
  readonly commands: string;
  /** Also those of the files that it includes. */
  readonly loops: readonly LoopReport[];
  /** Errors and warnings. */
  readonly messages: readonly Output[];
  readonly hasFailed: boolean;
  readonly project?: Project;
  /** One that was left out, for its doubtful flags. */
  readonly doubted?: Project;
}

export function hasVerdicts(path: string): boolean {
  return TAKES_FLAGS.test(path) || IR.test(path);
}

function ignore(): void {}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/** The user has not seen the cell that an error's last note points at. */
function withoutCellNote(output: Output): Output {
  if (output.output_type !== "error") return output;
  return { ...output, traceback: [errorText(output).replace(/\nIn\[\d+\]:\d+:\d+: note: .*$/s, "")] };
}

function loopsIn({ data }: Output): LoopReport[] {
  return loopsPayload.safeParse(data?.[mimeType("loops")], { jitless: true }).data?.loops ?? [];
}

/** For the loops of one line, which are several where C++ or Rust has inlined a function. */
export function whyCommands(loops: readonly LoopReport[]): string {
  const symbol = (name: string): string => (/^\w+$/.test(name) ? name : quoted(name));
  return [...new Set(loops.map((loop) => `%why @${symbol(loop.function)} --line ${loop.at.line}`))].join("\n");
}

export class Compilation {
  readonly result: Promise<Compiled>;
  private readonly link: KernelLink;
  private hasEnded = false;

  constructor(
    readonly path: string,
    private readonly acceptedFlags: ReadonlySet<string>,
  ) {
    const session = verdictsSession(path);
    const onEnd = () => {
      this.hasEnded = true;
    };
    this.link = new KernelLink(() => session, { onState: ignore, onConnect: ignore, onMessage: ignore, onEnd });
    this.result = this.load();
  }

  async explain(loops: readonly LoopReport[]): Promise<Output[]> {
    await this.result;
    return this.run(whyCommands(loops));
  }

  async end(): Promise<void> {
    this.hasEnded = true;
    await this.link.shutDown();
  }

  private async run(source: string): Promise<Output[]> {
    if (this.hasEnded) throw new Error("its kernel has ended, and Ctrl-S starts another");
    const cell = { ...emptyCell("code", ""), source };
    await executeCell(await this.link.connect(), cell, ignore).done;
    return cell.outputs ?? [];
  }

  private async load(): Promise<Compiled> {
    let doubted: Project | undefined;
    for await (const project of TAKES_FLAGS.test(this.path) ? projectsOf(this.path) : []) {
      if (project.doubtfulFlags.some((flag) => !this.acceptedFlags.has(flag))) {
        doubted ??= project;
        continue;
      }
      const compiled = await this.loadWith(project);
      const isUnlisted = compiled.messages.some((output) => errorText(output).includes(".json has no command for "));
      if (!isUnlisted) return { ...compiled, doubted };
    }
    return { ...(await this.loadWith(undefined)), doubted };
  }

  /** A cell that fails changes nothing, so its `%project` does not stay. */
  private async loadWith(project: Project | undefined): Promise<Compiled> {
    const load = `%load ${quoted(nameOf(this.path))}`;
    const commands = project ? `%project ${quoted(project.folder)}\n${load}` : load;
    const outputs = await this.run(commands);
    const messages = outputs
      .filter(({ output_type, name }) => output_type === "error" || name === "stderr")
      .map(withoutCellNote);
    const hasFailed = outputs.some(({ output_type }) => output_type === "error");
    return { commands, project, messages, hasFailed, loops: outputs.flatMap(loopsIn) };
  }
}
