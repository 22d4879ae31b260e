/**
 * Finds the `compile_commands.json` for a file, where clangd would: in the file's folder or one above it, or in `build` there.
 *
 * A compiler's flags can load a plugin or overwrite a file, and opening a file must do neither. So flags that are not
 * known to be plain wait for the user's consent.
 */
import { split } from "shlex";
import * as z from "zod";
import { folderOf, joinPath, nameOf } from "../../notebook/paths.js";
import { drive, explain, statusOf } from "../connection.js";

const DATABASE = "compile_commands.json";

const database = z.array(
  z.object({ file: z.string(), arguments: z.array(z.string()).optional(), command: z.string().optional() }),
);

const PLAIN_FLAG = new RegExp(
  `^(?:${[
    /(?:[^-@].*)?/,
    /-(?:[IDUOgoxM]|i(?:system|quote|nclude|dirafter)|-?std=|stdlib=|-target=).*/,
    /-(?:c|w|-|ansi|pipe|pthread|pedantic(?:-errors)?|nostd[\w+]+|target|arch|isysroot)/,
    /-W[^,]*|-Wp,-[DU]\w+(?:=\w*)?/,
    /-m(?!llvm)[\w.+,=-]+/,
    /-f[\w+-]+/,
    /-f(?:no-)?(?:visibility|fp-\w+|lto|sanitize|cf-protection|diagnostics-color|\w+-prefix-map|message-length)=.*/,
  ]
    .map((pattern) => pattern.source)
    .join("|")})$`,
  "s",
);

export interface Project {
  /** As the file's kernel finds it. */
  readonly folder: string;
  /** Of the database, from the served folder. */
  readonly path: string;
  /** Of any file's command, since a link can give a file more than one name. */
  readonly doubtfulFlags: readonly string[];
}

async function readDatabase(path: string): Promise<z.infer<typeof database>> {
  try {
    const { content } = await drive.get(path, { type: "file", format: "text", content: true });
    return database.parse(JSON.parse(content.replace(/^\uFEFF/, "")), { jitless: true });
  } catch (error) {
    if (statusOf(error) === 404) return [];
    throw new Error(`${path} cannot be read: ${error instanceof z.ZodError ? z.prettifyError(error) : explain(error)}`);
  }
}

/** Those that list a file of this name, nearest first. The kernel knows whether it is this very file. */
export async function* projectsOf(file: string): AsyncGenerator<Project> {
  for (let depth = 0; depth < file.split("/").length; depth++) {
    const above = Array<string>(depth).fill("..");
    for (const parts of [above, [...above, "build"]]) {
      const folder = parts.join("/") || ".";
      const path = joinPath(folderOf(file), `${folder}/${DATABASE}`);
      const entries = await readDatabase(path);
      if (!entries.some((entry) => nameOf(entry.file) === nameOf(file))) continue;
      const words = entries.flatMap((entry) => entry.arguments ?? split(entry.command ?? ""));
      yield { folder, path, doubtfulFlags: [...new Set(words)].filter((word) => !PLAIN_FLAG.test(word)) };
    }
  }
}
