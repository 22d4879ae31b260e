/** `lanebook serve`: the explorer, on a folder or on a remote Jupyter server. */
import { realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { OptionError } from "../../src/api/choices.js";
import { stopSignal } from "../processes.js";
import { HttpError } from "../server/http.js";
import { readBundle } from "../server/page.js";
import { type Server, startServer } from "../server/server.js";
import { localWorkplace, type Workplace } from "../server/workplace.js";
import { InputError } from "./errors.js";

const DEFAULT_PORT = 8642;

interface ServeFlags {
  readonly port?: string;
  readonly remote?: string;
}

/** `path` is what the page opens. */
interface Start {
  readonly workplace: Workplace;
  readonly path?: string;
}

function startLocally(place = "."): Start {
  const stats = statSync(place, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`there is no folder or notebook ${place}`);
  if (stats.isDirectory()) return { workplace: localWorkplace(place) };
  if (!place.endsWith(".ipynb")) throw new OptionError(`${place} is neither a folder nor an .ipynb notebook`);
  // A link that is named here is meant, though it may lead out of its folder.
  const file = realpathSync(place);
  return { workplace: localWorkplace(dirname(file)), path: basename(file) };
}

async function startRemotely(address: string, path?: string): Promise<Start> {
  if (!/^https?:/.test(address) || !URL.canParse(address)) throw new OptionError("--remote takes an http or https URL");
  const { remoteWorkplace } = await import("../server/remote.js");
  try {
    return { workplace: await remoteWorkplace(new URL(address), process.env.JUPYTER_TOKEN ?? ""), path };
  } catch (error) {
    throw error instanceof HttpError ? new InputError(error.message) : error;
  }
}

async function listen(workplace: Workplace, port: number | undefined): Promise<Server> {
  const token = process.env.LANEBOOK_TOKEN;
  try {
    return await startServer(workplace, { port: port ?? DEFAULT_PORT, token });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    if (port !== undefined) throw new InputError(`port ${port} is in use; --port 0 picks a free one`);
    return startServer(workplace, { token });
  }
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new OptionError(`--port takes 0 to 65535, not '${text}'`);
  return Number(text);
}

export async function serve(place: string | undefined, flags: ServeFlags): Promise<void> {
  const port = flags.port === undefined ? undefined : parsePort(flags.port);
  const { workplace, path } = flags.remote ? await startRemotely(flags.remote, place) : startLocally(place);
  readBundle("explorer");
  const stopped = stopSignal();
  const server = await listen(workplace, port);
  const query = new URLSearchParams({ token: server.token, ...(path && { path }) });
  console.log(`Lanebook is serving ${workplace.name}. Open this, and press Ctrl-C here to stop:\n`);
  console.log(`    ${server.url}/?${query}\n`);
  await stopped;
  await server.close();
}
