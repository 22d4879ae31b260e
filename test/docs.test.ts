/** The manual's shell examples run, and its links lead somewhere. Its cells and scripts run beside what they describe. */
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "./kernel/built.js";
import "./kernel/served.js";
import { openSession, scratchFolder } from "./kernel/support.js";
import { testWith } from "./support/tools.js";

const pages = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];
const textOf = (page) => readFileSync(page, "utf8");

const folder = scratchFolder();
cpSync("docs/examples", folder, { recursive: true });
cpSync("notebooks", join(folder, "notebooks"), { recursive: true });

// A line with brackets is a synopsis.
const examples = pages.flatMap(
  (page) => textOf(page).match(/^ {4}(lanebook|papermill|jupyter nbconvert) [^[\n]*$/gm) ?? [],
);
const blocks = (language, among = pages) =>
  among.flatMap((page) =>
    Array.from(textOf(page).matchAll(new RegExp(`^\`{3}${language}\\n(.*?)^\`{3}`, "gms")), ([, text]) => text),
  );

function shell(command, input) {
  const { status, stdout, stderr } = spawnSync("sh", ["-c", `lanebook() { "$NODE" "$CLI" "$@"; }\n${command}`], {
    cwd: folder,
    env: { ...process.env, NODE: process.execPath, CLI: cli, JUPYTER_DATA_DIR: folder, LANEBOOK_SPEED: "report" },
    input,
    encoding: "utf8",
  });
  assert.is(status, 0, stderr);
  return stdout;
}

test("the manual has examples of each kind", () => {
  assert.ok(examples.length >= 5 && blocks("mlir").length > 0 && blocks("llvm").length > 0);
});

for (const example of examples.map((line) => line.trim())) {
  const tools = [...(/\.c\b/.test(example) ? ["clang"] : []), ...(example.match(/^(papermill|jupyter)/g) ?? [])];
  testWith(tools, example, () => shell(example));
}

test("the manual's IR is valid", () => {
  for (const language of ["mlir", "llvm"]) {
    for (const text of blocks(language)) shell(`lanebook opt - --from ${language}`, text);
  }
});

testWith(["clang"], "the manual's script calls a built module", () => {
  const [script] = blocks("js", ["docs/backends.md"]);
  assert.is(shell('lanebook build loop.c -o loop.wasm && "$NODE" --input-type=module', script), "2\n");
});

test("the loop that the manual follows looks as shown at each stage", async () => {
  const [cells, shown] = ["lanebook", "text"].map((language) => blocks(language, ["docs/one-loop.md"]));
  const unindented = (text) => text.replace(/^ +/gm, "");
  const { succeeds, session } = openSession(folder);
  try {
    assert.ok(cells.length > 5 && cells.length === shown.length);
    for (const [stage, cell] of cells.entries()) {
      assert.match(unindented((await succeeds(cell)).text), unindented(shown[stage]));
    }
  } finally {
    await session.close();
  }
});

const anchorsOf = (page) =>
  Array.from(textOf(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link within the project leads to a file, and to a heading where it names one", () => {
  const broken = pages.flatMap((page) =>
    Array.from(textOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g)).flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  assert.equal(broken, []);
});

test.run();
