/** The contents routes that the explorer uses, on a site's shelf. */
import * as z from "zod";
import { parseNotebook } from "../../../renderers/notebook/format.js";
import { folderOf, nameOf } from "../../../renderers/notebook/paths.js";
import { bytesToSave, CONTENTS, fileContent, refuseStale, saveRequest } from "../../server/contents-api.js";
import { type Answer, type Call, HttpError, type Route, readJson } from "../../server/http.js";
import type { Entry, Shelf } from "./shelf.js";

const NEVER = new Date(0).toISOString();

function describe({ path, file }: Entry) {
  const type = !file ? "directory" : path.endsWith(".ipynb") ? "notebook" : "file";
  const absent = { mimetype: null, format: null, content: null };
  const hashed = { size: file?.size ?? null, hash: file?.hash ?? null, hash_algorithm: file ? "sha256" : null };
  return { name: nameOf(path), path, type, created: NEVER, last_modified: NEVER, writable: true, ...absent, ...hashed };
}

async function read(shelf: Shelf, { subject: path, url: { searchParams: query } }: Call): Promise<object> {
  const entries = await shelf.entries();
  const entry = entries.get(path);
  if (!entry) throw new HttpError(404, "there is no such file or folder");
  const model = describe(entry);
  const type = query.get("type") ?? model.type;
  if ((type === "directory") !== (model.type === "directory")) throw new HttpError(400, `${path} is not a ${type}`);
  if (query.get("content") === "0") return model;
  if (type === "directory") {
    const inside = [...entries.values()].filter((each) => each !== entry && folderOf(each.path) === path);
    return { ...model, format: "json", content: inside.map(describe) };
  }
  const bytes = await shelf.read(entry);
  if (type === "notebook") return { ...model, format: "json", content: parseNotebook(bytes, path) };
  return { ...model, type, ...fileContent(bytes, path, query.get("format")) };
}

async function save(shelf: Shelf, call: Call): Promise<Answer> {
  const request = await readJson(call, saveRequest);
  const path = call.subject;
  const bytes = request.type === "directory" ? undefined : bytesToSave(request, path);
  const entry = await shelf.write(path, bytes, (old) => {
    if (old && !old.file !== !bytes) throw new HttpError(409, `${path} exists already`);
    if (request.base_hash !== undefined) refuseStale(path, request.base_hash, old?.file?.hash ?? null);
  });
  return { body: describe(entry) };
}

async function rename(shelf: Shelf, call: Call): Promise<Answer> {
  const { path } = await readJson(call, z.object({ path: z.string() }));
  await shelf.move(call.subject, path);
  return { body: describe((await shelf.entries()).get(path) ?? { path }) };
}

export function contentsRoutes(shelf: Shelf): Route[] {
  return [
    ["GET", CONTENTS, async (call) => ({ body: await read(shelf, call) })],
    ["PUT", CONTENTS, (call) => save(shelf, call)],
    ["PATCH", CONTENTS, (call) => rename(shelf, call)],
    ["DELETE", CONTENTS, ({ subject }) => shelf.move(subject).then(() => ({ status: 204 }))],
  ];
}
