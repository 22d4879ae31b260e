import * as fs from "node:fs";
import { type Notebook, NotebookError, parseNotebook } from "../../renderers/notebook/format.js";
import { hashOf } from "../server/saving.js";
import { InputError } from "./errors.js";

export function readNotebook(file: string): { notebook: Notebook; hash: string } {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw new InputError(`there is no notebook ${file}`);
  const bytes = fs.readFileSync(file);
  try {
    return { notebook: parseNotebook(bytes, file), hash: hashOf(bytes) };
  } catch (error) {
    throw error instanceof NotebookError ? new InputError(error.message) : error;
  }
}
