/** `lanebook report`: runs a notebook, then writes it out, stores its outputs, or checks them. */
import * as fs from "node:fs";
import { basename, dirname, extname, resolve } from "node:path";
import {
  type Cell,
  type Notebook,
  NotebookError,
  parseNotebook,
  serializeNotebook,
} from "../../renderers/notebook/format.js";
import { OptionError } from "../../src/api/choices.js";
import { stopSignal } from "../processes.js";
import { injectParameters } from "../report/parameters.js";
import { Progress } from "../report/progress.js";
import { failureText, runNotebook } from "../report/run.js";
import { readBundle } from "../server/page.js";
import { hashOf, hashOnDisk, saveAtomically } from "../server/saving.js";
import { startServer } from "../server/server.js";
import { localWorkplace } from "../server/workplace.js";
import { InputError } from "./errors.js";

interface ReportFlags {
  readonly output?: string;
  readonly parameter?: string[];
  readonly inplace?: boolean;
  readonly check?: boolean;
  readonly timings?: string;
}

function readNotebook(file: string): { notebook: Notebook; hash: string } {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw new InputError(`there is no notebook ${file}`);
  const bytes = fs.readFileSync(file);
  try {
    return { notebook: parseNotebook(bytes, file), hash: hashOf(bytes) };
  } catch (error) {
    throw error instanceof NotebookError ? new InputError(error.message) : error;
  }
}

/** A run may be long, so what would stop its results from being written is found first. */
function checkDestination(destination: string | undefined, file: string): void {
  if (destination === undefined || destination === "-") return;
  const isNotebook = fs.existsSync(destination) && fs.realpathSync(destination) === fs.realpathSync(file);
  if (isNotebook || extname(destination) === ".ipynb") {
    throw new OptionError(`${destination} names a notebook; -o takes an HTML file, and --inplace stores outputs`);
  }
  if (!fs.existsSync(dirname(destination))) throw new InputError(`there is no folder ${dirname(destination)}`);
}

function write(destination: string, text: string): void {
  if (destination === "-") return void process.stdout.write(text);
  // A device or a pipe cannot be replaced.
  const isSpecial = fs.statSync(destination, { throwIfNoEntry: false })?.isFile() === false;
  (isSpecial ? fs.writeFileSync : saveAtomically)(destination, text);
  console.error(`wrote ${destination}`);
}

async function execute(notebook: Notebook, file: string): Promise<Cell | undefined> {
  // The client library logs each connection.
  console.debug = () => {};
  const server = await startServer(localWorkplace(dirname(file)));
  stopSignal().then(async (signal) => {
    await server.close();
    process.kill(process.pid, signal);
  });
  try {
    return await runNotebook(notebook, server, new Progress(process.stderr));
  } finally {
    await server.close();
  }
}

async function htmlOf(notebook: Notebook, file: string, viewsScript: string): Promise<string> {
  const { notebookDocument } = await import("../../renderers/notebook/document.js");
  const readFile = (path: string) => fs.promises.readFile(resolve(dirname(file), path), "base64");
  return notebookDocument(notebook, { name: basename(file), viewsScript, readFile });
}

async function timingsOf({ cells }: Notebook, destination: string): Promise<string> {
  const { measurementOf, timingFormats } = await import("../../renderers/notebook/timings.js");
  const measurements = cells.flatMap(({ outputs = [] }) => outputs.flatMap((output) => measurementOf(output) ?? []));
  return timingFormats[extname(destination) === ".csv" ? "csv" : "json"](measurements);
}

async function check(stored: Notebook, rerun: Notebook): Promise<void> {
  const { compareRuns } = await import("../report/compare.js");
  const { lines, passes } = compareRuns(stored, rerun);
  console.log(lines.join("\n"));
  if (!passes) process.exitCode = 1;
}

export async function report(file: string, flags: ReportFlags): Promise<void> {
  if (flags.check && flags.inplace)
    throw new OptionError("--check leaves the notebook alone, so it excludes --inplace");
  if (flags.timings && !/\.(?:csv|json)$/.test(flags.timings))
    throw new OptionError("--timings takes a .csv or .json file");
  const { notebook: stored, hash } = readNotebook(file);
  const output = flags.output ?? (flags.inplace || flags.check ? undefined : `${file.replace(/\.ipynb$/, "")}.html`);
  for (const destination of [output, flags.timings]) checkDestination(destination, file);
  const viewsScript = output === undefined ? "" : readBundle("views").toString();

  const notebook = structuredClone(stored);
  for (const warning of injectParameters(notebook, flags.parameter ?? []))
    console.error(`lanebook: warning: ${warning}`);
  const failed = await execute(notebook, file);

  if (output !== undefined) write(output, await htmlOf(notebook, file, viewsScript));
  if (flags.timings) write(flags.timings, await timingsOf(notebook, flags.timings));
  if (failed) throw new InputError(`${file}: ${failureText(notebook, failed)}`);
  if (flags.check) await check(stored, notebook);
  if (flags.inplace) {
    if (hashOnDisk(file) !== hash) throw new InputError(`${file} was changed while it ran, and is left as it is`);
    write(file, serializeNotebook(notebook));
  }
}
