/** `lanebook report`: runs a notebook, then writes it out, stores its outputs, or checks them. */

import * as fs from "node:fs";
import { basename, dirname, extname, resolve } from "node:path";
import { type Cell, type Notebook, serializeNotebook } from "../../renderers/notebook/format.js";
import { OptionError } from "../../src/api/choices.js";
import { host } from "../../src/host/index.js";
import { type Collected, collectCarried } from "../../src/host/node/carrying.js";
import { stopSignal } from "../processes.js";
import { carriedFrom } from "../report/carried.js";
import { liveParts, MOST_CARRIED_BYTES } from "../report/live.js";
import { injectParameters } from "../report/parameters.js";
import { Progress } from "../report/progress.js";
import { failureText, runNotebook } from "../report/run.js";
import { readBundle } from "../server/page.js";
import { hashOnDisk, saveAtomically } from "../server/saving.js";
import { startServer } from "../server/server.js";
import { localWorkplace } from "../server/workplace.js";
import { InputError } from "./errors.js";
import { readNotebook } from "./notebooks.js";

interface ReportFlags {
  readonly output?: string;
  readonly parameter?: string[];
  readonly live?: boolean;
  readonly inplace?: boolean;
  readonly check?: boolean;
  readonly timings?: string;
}

/** A run may be long, so what would stop its results from being written is found first. */
function checkDestination(destination: string | undefined, file: string): void {
  if (destination === undefined || destination === "-") return;
  const isNotebook = fs.existsSync(destination) && fs.realpathSync(destination) === fs.realpathSync(file);
  if (isNotebook || extname(destination) === ".ipynb") {
    throw new OptionError(`${destination} names a notebook; -o takes an HTML file, and --inplace stores outputs`);
  }
  if (fs.statSync(destination, { throwIfNoEntry: false })?.isDirectory() || /[/\\]$/.test(destination))
    throw new OptionError(`${destination} is a folder; name a file in it`);
  if (!fs.existsSync(dirname(destination))) throw new InputError(`there is no folder ${dirname(destination)}`);
}

/** Also through links, and where neither exists yet. */
function isSameFile(a: string, b: string): boolean {
  const { realPath, join } = host.files;
  const [first, second] = [a, b].map((path) => realPath(join(realPath(dirname(path)), basename(path))));
  return first === second;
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

async function htmlOf(
  notebook: Notebook,
  file: string,
  viewsScript: string,
  collected?: Collected<unknown>,
): Promise<string> {
  const { notebookDocument } = await import("../../renderers/notebook/document.js");
  const readFile = (path: string) => fs.promises.readFile(resolve(dirname(file), path), "base64");
  const name = basename(file);
  const carried = collected && carriedFrom(collected, host.files.realPath(dirname(file)), MOST_CARRIED_BYTES);
  const live = carried && (await liveParts(notebook, name, carried));
  return notebookDocument(notebook, { name, viewsScript, readFile, live });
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
  const output =
    flags.output ??
    ((flags.inplace || flags.check) && !flags.live ? undefined : `${file.replace(/\.ipynb$/, "")}.html`);
  for (const destination of [output, flags.timings]) checkDestination(destination, file);
  if (output && flags.timings && isSameFile(output, flags.timings))
    throw new OptionError(`-o and --timings both name ${output}; give each a file of its own`);
  const viewsScript = output === undefined ? "" : readBundle("views").toString();

  const notebook = structuredClone(stored);
  for (const warning of injectParameters(notebook, flags.parameter ?? []))
    console.error(`lanebook: warning: ${warning}`);
  const collected = flags.live ? await collectCarried(() => execute(notebook, file)) : undefined;
  const failed = collected ? collected.result : await execute(notebook, file);

  if (output !== undefined) write(output, await htmlOf(notebook, file, viewsScript, collected));
  if (flags.timings) write(flags.timings, await timingsOf(notebook, flags.timings));
  if (failed) throw new InputError(`${file}: ${failureText(notebook, failed)}`);
  if (flags.check) await check(stored, notebook);
  if (flags.inplace) {
    if (hashOnDisk(file) !== hash) throw new InputError(`${file} was changed while it ran, and is left as it is`);
    write(file, serializeNotebook(notebook));
  }
}
