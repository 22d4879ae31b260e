/** What the two soak commands share. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const soakOptions = (count) => ({
  count: { type: "string", default: count },
  seed: { type: "string", default: "0" },
  backend: { type: "string" },
  failures: { type: "string", default: "5" },
});

let folder = "";

export function saveFailure(name, { heading, program }) {
  folder ||= mkdtempSync(join(tmpdir(), "lanebook-failures-"));
  const path = join(folder, `${name}.c`);
  writeFileSync(path, program);
  console.log(`${heading.replace("FILE.c", path)}\n`);
}
