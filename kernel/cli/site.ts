/** `lanebook site`: the explorer and some notebooks, as static files. */
import * as fs from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { counted } from "../../renderers/format.js";
import { collectCarried } from "../../src/host/node/carrying.js";
import { packCarried } from "../browser/cargo.js";
import { FILES_FOLDER, type Manifest, type PublishedFile } from "../browser/site/manifest.js";
import { carriedFrom } from "../report/carried.js";
import { readBundle } from "../server/page.js";
import { hashOf, saveAtomically } from "../server/saving.js";
import { readInputsOf } from "../site/gather.js";
import { GENERATOR, sitePage } from "../site/page.js";
import { InputError } from "./errors.js";
import { readNotebook } from "./notebooks.js";

/** A page holds them all in memory while it runs a cell. */
const MOST_CARRIED_BYTES = 64 * 2 ** 20;

const PUBLISHED_NAME = /^[0-9a-f]{64}(?:\.js)?$/;

const isWithin = (path: string, folder: string): boolean => relative(folder, path).split(sep)[0] !== "..";

function notebooksIn(folder: string): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    if (entry.isDirectory()) return notebooksIn(path);
    return entry.name.endsWith(".ipynb") ? path : [];
  });
}

/** `root` is the deepest folder that holds all the places. */
function findNotebooks(places: readonly string[]): { root: string; notebooks: string[] } {
  const found = places.map((place) => {
    if (!fs.existsSync(place)) throw new InputError(`there is no notebook or folder ${place}`);
    if (!fs.statSync(place).isDirectory()) {
      const folder = fs.realpathSync(dirname(place));
      return { folder, notebooks: [join(folder, basename(place))] };
    }
    const folder = fs.realpathSync(place);
    return { folder, notebooks: notebooksIn(folder) };
  });
  let root = found[0].folder;
  while (!found.every(({ folder }) => isWithin(folder, root))) root = dirname(root);
  return { root, notebooks: [...new Set(found.flatMap(({ notebooks }) => notebooks))] };
}

function checkDestination(folder: string): void {
  if (!fs.existsSync(folder)) return;
  if (!fs.statSync(folder).isDirectory()) throw new InputError(`${folder} is no folder`);
  const page = join(folder, "index.html");
  const files = join(folder, FILES_FOLDER);
  const hasOtherPage = fs.existsSync(page) && !fs.readFileSync(page, "utf8").includes(GENERATOR);
  const hasOtherFiles =
    fs.existsSync(files) && !fs.readdirSync(files).every((name) => PUBLISHED_NAME.test(name) || name.startsWith("."));
  if (hasOtherPage || hasOtherFiles)
    throw new InputError(
      `${folder} has an index.html or a ${FILES_FOLDER} folder that is not a site's; name another folder`,
    );
}

/** Files are named by their hashes, so that no host minds a name, and no cache serves an old one. */
class Publisher {
  private readonly written = new Set<string>();

  constructor(private readonly folder: string) {
    fs.mkdirSync(folder, { recursive: true });
  }

  add(bytes: Uint8Array, extension = ""): PublishedFile {
    const hash = hashOf(bytes);
    fs.writeFileSync(join(this.folder, hash + extension), bytes);
    this.written.add(hash + extension);
    return { hash, size: bytes.length };
  }

  removeEarlierFiles(): void {
    for (const name of fs.readdirSync(this.folder)) {
      if (PUBLISHED_NAME.test(name) && !this.written.has(name)) fs.rmSync(join(this.folder, name));
    }
  }
}

export async function site(places: readonly string[], { output }: { output: string }): Promise<void> {
  const { root, notebooks } = findNotebooks(places);
  checkDestination(output);
  const parsed = notebooks.map((file) => readNotebook(relative(".", file)).notebook);
  const collected = await collectCarried(async () => {
    for (const [position, file] of notebooks.entries()) await readInputsOf(parsed[position], file);
  });
  const { files: inputs, folder, answers } = carriedFrom(collected, root, MOST_CARRIED_BYTES);
  const inside = Object.keys(inputs).filter((path) => isWithin(path, root));
  const outside = Object.fromEntries(Object.entries(inputs).filter(([path]) => !inside.includes(path)));

  const publisher = new Publisher(join(output, FILES_FOLDER));
  const nameOf = (path: string): string => relative(root, path).replaceAll(sep, "/");
  const files = [...notebooks, ...inside].map((path) => [nameOf(path), publisher.add(fs.readFileSync(path))]);
  const manifest: Manifest = {
    files: Object.fromEntries(files),
    carried: publisher.add(Buffer.from(await packCarried({ folder, answers, files: outside }))),
    worker: publisher.add(readBundle("worker")),
    views: publisher.add(readBundle("views")),
    start: notebooks.length === 1 || notebooks.includes(resolve(places[0])) ? nameOf(notebooks[0]) : undefined,
  };
  const script = `${publisher.add(readBundle("site"), ".js").hash}.js`;
  saveAtomically(join(output, "index.html"), sitePage(basename(root), manifest, script));
  publisher.removeEarlierFiles();
  for (const path of Object.keys(inputs)) console.error(`with ${relative(".", path)}`);
  console.error(`wrote ${output}, with ${counted(notebooks.length, "notebook")}`);
}
