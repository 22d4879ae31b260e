/** The manual's shell examples run, and its links lead somewhere. Its cells and scripts run beside what they describe. */
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "./kernel/built.js";
import "./kernel/served.js";
import { scratchFolder } from "./kernel/support.js";
import { testWith } from "./support/tools.js";

const pages = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];
const textOf = (page) => readFileSync(page, "utf8");

const folder = scratchFolder();
cpSync("docs/examples", folder, { recursive: true });
cpSync("notebooks", join(folder, "notebooks"), { recursive: true });

// A line with brackets is a synopsis.
const examples = pages
  .flatMap((page) => textOf(page).match(/^ {4}lanebook [^[\n]*$/gm) ?? [])
  .map((line) => line.trim());

test("the manual has shell examples", () => {
  assert.ok(examples.length >= 5);
});

for (const example of examples) {
  testWith(/\.c\b/.test(example) ? ["clang"] : [], example, () => {
    const { status, stderr } = spawnSync("sh", ["-c", `lanebook() { "$NODE" "$CLI" "$@"; }\n${example}`], {
      cwd: folder,
      env: { ...process.env, NODE: process.execPath, CLI: cli, JUPYTER_DATA_DIR: folder, LANEBOOK_SPEED: "report" },
      encoding: "utf8",
    });
    assert.is(status, 0, stderr);
  });
}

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
