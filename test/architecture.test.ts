/** Holds each folder to the imports that `docs/architecture.md` allows it. */
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { groupBy, reachable } from "../src/ir/lists.js";
import { scratchFolder } from "./kernel/support.js";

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
  "src/cc": below("ir", "host", "targets", "dialects", "analysis", "syntax", "vectorizer", "passes", "backends"),
  "src/api": ["src"],
  kernel: ["src", "renderers"],
  renderers: [],
};

function filesIn(folder) {
  return readdirSync(folder, { recursive: true }).flatMap((name) => (name.endsWith(".ts") ? join(folder, name) : []));
}

function importsOf(folder) {
  return filesIn(folder).flatMap((file) => {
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

const allImports = ["src", "kernel", "renderers"].flatMap(importsOf);

/** Types that name each other, and readers of things that nest in each other. */
const recursive = [
  ["src/ir", "attributes floats types"],
  ["src/ir", "definition operation syntax"],
  ["src/vectorizer/plan", "lowering pricing recipe"],
  ["src/backends/interpreter", "memory values"],
  ["src/syntax/mlir", "read-annotation read-attribute read-number read-type"],
].map(([folder, names]) => names.split(" ").map((name) => `${folder}/${name}.ts`));

/** Each largest set of nodes that all lead to each other. */
function circlesIn(edges) {
  const next = groupBy(edges, ([from]) => from);
  const following = (node) => (next.get(node) ?? []).map(([, to]) => to);
  const reach = new Map([...next.keys()].map((node) => [node, reachable(following(node), following)]));
  const circles = [...reach].map(([node, reached]) => [...reached].filter((other) => reach.get(other)?.has(node)));
  return [...new Set(circles.filter((circle) => circle.length > 1).map((circle) => circle.sort().join(" ")))].sort();
}

test("no files import each other in a circle, but for recursive types and readers", () => {
  const edges = allImports.map(({ file, target }) => [file, target.replace(/\.js$/, ".ts")]);
  assert.equal(circlesIn(edges), recursive.map((files) => files.join(" ")).sort());
});

test("no subfolders import each other in a circle", () => {
  const isWithin = (inner, outer) => `${inner}/`.startsWith(`${outer}/`);
  const edges = allImports.map(({ file, target }) => [dirname(file), dirname(target)]);
  // A folder's own files both gather its subfolders and serve them.
  const apart = edges.filter(([from, to]) => !isWithin(from, to) && !isWithin(to, from));
  assert.equal(circlesIn(apart), []);
});

test("only the host uses Node", () => {
  const usesNode = (file) => /"node:|\bBuffer\b|\bprocess\.[a-z]|\brequire\(/.test(readFileSync(file, "utf8"));
  const users = filesIn("src").filter(usesNode);
  assert.equal([...new Set(users.map(dirname))], ["src/host/node"]);
});

test("a misspelt op, attribute, hint or recipe does not compile", () => {
  const folder = scratchFolder();
  const from = (path) => JSON.stringify(resolve("src", path));
  const uses = (op, attribute, hint, recipe) => `
    op.is("${op}");
    op.attributes.has("${attribute}");
    setLoopHints(op, [{ name: "${hint}" }]);
    recipes.${recipe}.name;`;
  const text = `import type { Operation } from ${from("ir/operation.js")};
    import { setLoopHints } from ${from("dialects/loop-attributes.js")};
    import * as recipes from ${from("vectorizer/recipes/movement.js")};
    declare const op: Operation;
    ${uses("arith.addi", "alignment", "unroll.count", "splice")}
    ${uses("arith.adi", "alignmnet", "unroll.cuont", "splise")}`;
  writeFileSync(join(folder, "names.mts"), text);
  const compilerOptions = {
    noEmit: true,
    declaration: false,
    rootDir: "/",
    typeRoots: [resolve("node_modules/@types")],
  };
  const files = ["names.mts", resolve("src/dialects/names.d.ts")];
  writeFileSync(
    join(folder, "tsconfig.json"),
    JSON.stringify({ extends: resolve("tsconfig.json"), compilerOptions, files, include: [] }),
  );
  const { stdout } = spawnSync("npx", ["tsc", "--pretty", "false", "-p", folder], { encoding: "utf8" });
  const errors = stdout.split("\n").filter((line) => line.includes(" error "));
  assert.equal(
    errors.map((line) => /arith\.adi|alignmnet|unroll\.cuont|splise/.exec(line)?.[0] ?? line),
    ["arith.adi", "alignmnet", "unroll.cuont", "splise"],
  );
});

test.run();
