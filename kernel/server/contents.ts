/** Jupyter Server's contents routes, and one addition: a save that gives `base_hash` is refused if the file has another. */
import * as fs from "node:fs";
import { posix } from "node:path";
import * as z from "zod";
import { emptyNotebook, parseNotebook, serializeNotebook } from "../../renderers/notebook/format.js";
import { bytesToSave, CONTENTS, entryType, fileContent, refuseStale, saveRequest } from "./contents-api.js";
import { type Folder, pathParts } from "./folder.js";
import { type Answer, type Call, HttpError, type Route, readJson } from "./http.js";
import { hashOf, hashOnDisk, isWritable, removeAbandonedDrafts, saveAtomically } from "./saving.js";

const createRequest = z.object({
  type: entryType.optional(),
  ext: z
    .string()
    .regex(/^[\w.]*$/)
    .optional(),
  copy_from: z.string().optional(),
});

function describe(folder: Folder, path: string) {
  const target = folder.target(path);
  const stats = fs.statSync(target);
  // Reading a pipe would never end.
  if (!stats.isFile() && !stats.isDirectory()) throw new HttpError(400, `${path} is not a file or a folder`);
  const fileType = path.endsWith(".ipynb") ? "notebook" : "file";
  return {
    name: posix.basename(path),
    path: pathParts(path).join("/"),
    type: stats.isDirectory() ? "directory" : fileType,
    created: stats.birthtime.toISOString(),
    last_modified: stats.mtime.toISOString(),
    size: stats.isFile() ? stats.size : null,
    writable: isWritable(target),
    mimetype: null,
    format: null,
    content: null,
  };
}

function list(folder: Folder, path: string) {
  const target = folder.target(path);
  removeAbandonedDrafts(target);
  return fs.readdirSync(target).flatMap((name) => {
    try {
      return describe(folder, `${path}/${name}`);
    } catch {
      // It is hidden, or a link that leads outside or nowhere.
      return [];
    }
  });
}

function read(folder: Folder, { subject: path, url: { searchParams: query } }: Call): object {
  const model = describe(folder, path);
  const type = query.get("type") ?? model.type;
  const wantsContent = query.get("content") !== "0";
  if ((type === "directory") !== (model.type === "directory")) throw new HttpError(400, `${path} is not a ${type}`);
  if (type === "directory") return wantsContent ? { ...model, format: "json", content: list(folder, path) } : model;
  if (!wantsContent && query.get("hash") !== "1") return model;

  const bytes = fs.readFileSync(folder.target(path));
  const hashed = { ...model, type, hash: hashOf(bytes), hash_algorithm: "sha256" };
  if (!wantsContent) return hashed;
  if (type === "notebook") return { ...hashed, format: "json", content: parseNotebook(bytes, path) };
  return { ...hashed, ...fileContent(bytes, path, query.get("format")) };
}

async function save(folder: Folder, call: Call): Promise<Answer> {
  const request = await readJson(call, saveRequest);
  const path = call.subject;
  const target = folder.target(path);
  const old = fs.existsSync(target) ? describe(folder, path) : undefined;
  const status = old ? 200 : 201;
  if (request.type === "directory") {
    if (old?.type !== "directory") fs.mkdirSync(target);
    return { status, body: describe(folder, path) };
  }
  if (old?.type === "directory") throw new HttpError(400, `${path} is a folder`);
  const bytes = bytesToSave(request, path);
  if (request.base_hash !== undefined) refuseStale(path, request.base_hash, hashOnDisk(target));
  saveAtomically(target, bytes);
  return { status, body: { ...describe(folder, path), hash: hashOf(bytes), hash_algorithm: "sha256" } };
}

function isTaken(folder: Folder, path: string): boolean {
  return fs.lstatSync(folder.entry(path), { throwIfNoEntry: false }) !== undefined;
}

async function create(folder: Folder, call: Call): Promise<Answer> {
  const { type, ext = "", copy_from } = await readJson(call, createRequest);
  const make = (stem: string, extension: string, write: (place: string) => void): Answer => {
    let path = `${call.subject}/${stem}${extension}`;
    for (let suffix = 1; isTaken(folder, path); suffix++) path = `${call.subject}/${stem}${suffix}${extension}`;
    write(folder.entry(path));
    return { status: 201, body: describe(folder, path) };
  };
  if (copy_from !== undefined) {
    const { name, ext: extension } = posix.parse(describe(folder, copy_from).name);
    return make(`${name}-Copy`, extension, (place) => saveAtomically(place, fs.readFileSync(folder.target(copy_from))));
  }
  if (type === "directory") return make("Untitled Folder", "", fs.mkdirSync);
  if (type === "notebook" || (!type && ext === ".ipynb")) {
    return make("Untitled", ".ipynb", (place) => saveAtomically(place, serializeNotebook(emptyNotebook())));
  }
  return make("untitled", ext.replace(/^(?=\w)/, "."), (place) => saveAtomically(place, ""));
}

/** The entry itself, so that a link is moved or deleted rather than what it leads to. */
function existingEntry(folder: Folder, path: string): string {
  if (describe(folder, path).path === "") throw new HttpError(400, "the served folder cannot be moved or deleted");
  return folder.entry(path);
}

async function rename(folder: Folder, call: Call): Promise<Answer> {
  const { path } = await readJson(call, z.object({ path: z.string() }));
  const [from, to] = [existingEntry(folder, call.subject), folder.entry(path)];
  if (from !== to && isTaken(folder, path)) throw new HttpError(409, `${path} exists already`);
  fs.renameSync(from, to);
  return { body: describe(folder, path) };
}

function remove(folder: Folder, { subject }: Call): Answer {
  const entry = existingEntry(folder, subject);
  if (fs.lstatSync(entry).isDirectory()) fs.rmdirSync(entry);
  else fs.unlinkSync(entry);
  return { status: 204 };
}

export function contentsRoutes(folder: Folder): Route[] {
  return [
    ["GET", CONTENTS, (call) => ({ body: read(folder, call) })],
    ["PUT", CONTENTS, (call) => save(folder, call)],
    ["POST", CONTENTS, (call) => create(folder, call)],
    ["PATCH", CONTENTS, (call) => rename(folder, call)],
    ["DELETE", CONTENTS, (call) => remove(folder, call)],
  ];
}
