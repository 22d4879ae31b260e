/** Holds each folder to the imports that `docs/architecture.md` allows it. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";

const below = (...folders) => folders.map((folder) => `src/${folder}`);
const allowed = {
  "src/ir": [],
  "src/host": below("ir"),
  "src/targets": below("ir", "host"),
  "src/dialects": below("ir", "targets"),
  "src/syntax": below("ir", "targets", "dialects", "host"),
  "src/analysis": below("ir", "targets", "dialects"),
  "src/edits": below("ir", "targets", "dialects", "analysis"),
  "src/vectorizer": below("ir", "targets", "dialects", "analysis", "edits"),
  "src/passes": below("ir", "targets", "dialects", "analysis", "edits", "vectorizer"),
  "src/backends": below("ir", "targets", "dialects", "analysis", "syntax", "runtime", "host"),
  "src/runtime": below("ir", "targets", "dialects", "analysis", "syntax"),
  "src/check": below("ir", "targets", "dialects", "analysis", "syntax", "vectorizer", "passes", "runtime", "backends"),
  "src/api": ["src"],
  kernel: ["src", "renderers"],
  renderers: [],
};

function importsOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
  return files.flatMap((name) => {
    const file = join(folder, name);
    const paths = readFileSync(file, "utf8").matchAll(/(?:from|import\(?) ?"(\.[^"]*)"/g);
    return Array.from(paths, ([, path]) => ({ file, target: join(dirname(file), path) }));
  });
}

for (const [folder, others] of Object.entries(allowed)) {
  test(`${folder} imports only from below`, () => {
    const imports = importsOf(folder);
    const stray = imports.filter(({ target }) => ![folder, ...others].some((place) => target.startsWith(`${place}/`)));
    assert.ok(imports.length > 0);
    assert.equal(stray, []);
  });
}

test.run();
