import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeSource, encodeSource } from "../../renderers/explorer/source/bytes.js";
import { cli } from "../kernel/built.js";
import { code, serve, sourcesOf, startJupyter, stopAll, writeNotebook } from "../kernel/served.js";
import { saxpy, scratchFolder } from "../kernel/support.js";
import { findTool, testWith } from "../support/tools.js";
import { closeBrowser, newPage } from "./explorer-page.js";

const root = scratchFolder();
const server = await serve([root]);
test.after(() => Promise.all([closeBrowser(), stopAll()]));

const twoLoops = `void scale(float *restrict a, int n) {
  for (int i = 0; i < n; i++) a[i] *= 2;
}

float sum(const float *a, int n) {
  float s = 0;
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}
`;

function write(path, content, folder = root) {
  const file = join(folder, path);
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, content, "latin1");
  return file;
}

const read = (file) => fs.readFileSync(file, "latin1");

async function sessionsAre(paths, { api } = server) {
  const deadline = Date.now() + 30_000;
  const present = async () => (await api("GET", "sessions")).body.map(({ path }) => path.replace(/ \(.*/, ""));
  while (String(await present()) !== String(paths) && Date.now() < deadline);
  assert.equal(await present(), paths);
}

function sourceTest(name, tools, body) {
  testWith(["chromium", ...tools], name, async () => {
    const explorer = await newPage({ viewport: { width: 1280, height: 720 } });
    const { page } = explorer;
    const shown = page.locator(".pane:not([inert])");
    try {
      await body({
        ...explorer,
        shown,
        async show(path, { origin, token } = server) {
          await page.goto(`${origin}/?${new URLSearchParams({ token, path })}`);
          await shown.locator(".cm-focused, .notice").waitFor();
        },
        async choose(name) {
          await page.locator(".files").getByRole("link", { name, exact: true }).click();
          await shown.getByRole("heading", { name, exact: true }).waitFor();
        },
        type: (text) => page.keyboard.type(text),
        /** The sign of each verdict, behind the number of the line that it stands beside. */
        signs: () =>
          shown.evaluate((pane) => {
            const numbers = [...pane.querySelectorAll(".cm-lineNumbers .cm-gutterElement")];
            return Array.from(pane.querySelectorAll(".sign"), (sign) => {
              const middle = sign.getBoundingClientRect().top + 8;
              return (
                numbers.find((number) => number.getBoundingClientRect().bottom > middle).textContent + sign.textContent
              );
            });
          }),
        noticeDisk: () => page.evaluate(() => dispatchEvent(new Event("focus"))),
      });
      assert.equal(explorer.faults, []);
    } finally {
      await page.close();
      for (const { id } of (await server.api("GET", "kernels")).body) await server.api("DELETE", `kernels/${id}`);
    }
  });
}

test("any bytes that can be edited are saved as they were read", () => {
  const pieces = ["a", "\n", "\r\n", "\t", "\xef\xbb\xbf", "\xc3\xa9", "\xe9", "\x80", "\xef\x9f\xa9", "\xef\xbf\xbd"];
  const piece = fc.constantFrom(...pieces, "\xf0\x9f\x98\x80", "\xf0\x9f", "\xed\xa0\x80", "\xc0\x80", "\xff");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (chosen) => {
      const base64 = btoa(chosen.join(""));
      const source = decodeSource(base64);
      assert.is(source.fault, undefined);
      assert.not.match(source.text, "\r");
      assert.is(encodeSource(source), base64);
    }),
    { numRuns: 3000 },
  );
  assert.is(decodeSource(btoa("\xef\xbb\xbf\xc3\xa9\xf0\x9f\x98\x80\r\n")).text, "é😀\n");
});

sourceTest("verdicts follow edits, are renewed by a save, and lead to a notebook", ["clang"], async (explorer) => {
  const { shown, show, choose, signs, press, type, sees, cell, page } = explorer;
  const file = write('loops/my "two" loops.c', twoLoops);
  await show('loops/my "two" loops.c');
  await sees("1 of 2 loops vectorized");
  assert.equal(await signs(), ["2✓", "7✗"]);

  await press("F8", "F8");
  await sees("#pragma clang fp reassociate(on)");
  await press("Control+Enter");
  await shown.locator(".loop-panel:focus").waitFor();
  await press("Escape", "ArrowUp", "ArrowUp", "End", "Enter");
  await type("#pragma clang fp reassociate(on) oops");
  await sees("The verdicts are stale");
  assert.equal(await signs(), ["2✓", "8✗"]);
  assert.is(await shown.locator(".stale .sign").count(), 2);
  assert.is(read(file), twoLoops);

  await press("Control+s");
  await sees("It does not compile");
  assert.is(await shown.locator(".cm-lintRange-error").innerText(), "oops");
  await press("Control+Backspace", "Control+s");
  await sees("2 of 2 loops vectorized");
  assert.is(await shown.locator(".stale, .cm-lintRange").count(), 0);
  await shown.locator(".sign").last().click();
  await sees("estimated cycles");

  await shown.locator(".verdicts [aria-label='Open this loop in a notebook']").last().click();
  await cell(2).getByText("reorders a float reduction").waitFor();
  const notebook = 'loops/my "two" loops-line8.ipynb';
  assert.equal(sourcesOf(join(root, notebook)).slice(1), ['%load "my \\"two\\" loops.c"', "%why @sum --line 8"]);
  await sessionsAre([notebook]);
  await choose('my "two" loops.c');
  await sessionsAre([notebook, 'loops/my "two" loops.c']);
  await page.goto("about:blank");
  await sessionsAre([notebook]);
});

sourceTest("a save changes only the bytes that were edited", [], async ({ show, press, type, saved, sees, shown }) => {
  const cases = {
    "dos.txt": ["\xef\xbb\xbfcaf\xe9 \xc3\xa9\r\nb\r\n", "\xef\xbb\xbfcaf\xe9 \xc3\xa9!\r\n\xc3\xbc\r\nb\r\n"],
    "mixed.txt": ["a\nb\r\nc", "a!\n\xc3\xbc\nb\r\nc"],
  };
  for (const [name, [before, after]] of Object.entries(cases)) {
    const file = write(name, before);
    await show(name);
    await press("Control+a", "Delete", "Control+z", "Control+Home", "End");
    await type("!\nü");
    await sees("Not saved");
    await press("Control+s");
    await saved();
    assert.is(read(file), after);
  }
  await sessionsAre([]);

  write("old.txt", "a\rb\n");
  await show("old.txt");
  await sees("read-only, because it has a carriage return");
  await type("x");
  assert.equal(await shown.locator(".cm-line").allTextContents(), ["a", "b", ""]);
  write("wide.c", "\xff\xfea\0");
  await show("wide.c");
  await sees("it is not text, or not in UTF-8");
});

sourceTest("unsaved text outlasts another file, and neither side of a conflict is lost", [], async (explorer) => {
  const { page, shown, show, choose, press, type, sees, click, saved, noticeDisk } = explorer;
  const file = write("both/notes.txt", "first");
  write("both/other.txt", "other");
  await show("both/notes.txt");
  write("both/notes.txt", "second");
  await noticeDisk();
  await sees("second");

  await press("End");
  await type(" mine");
  await choose("other.txt");
  assert.is(await page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true }))), false);
  await choose("notes.txt");
  await sees("second mine");
  write("both/notes.txt", "theirs");
  await press("Control+s");
  await sees("notes.txt was changed");
  assert.is(read(file), "theirs");

  await click("Load theirs");
  await saved();
  await shown.locator(".cm-content").press("Control+z");
  await sees("second mine");
  write("both/notes.txt", "theirs again");
  await noticeDisk();
  await click("Overwrite");
  await saved();
  assert.equal([read(file), read(join(root, "both/notes-replaced.txt"))], ["second mine", "theirs again"]);
  fs.rmSync(file);
  await noticeDisk();
  await click("Save mine as a copy");
  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  await shown.getByRole("heading", { name: "notes-copy.txt" }).waitFor();
  assert.is(read(join(root, "both/notes-copy.txt")), "second mine");
});

sourceTest("a file gets its project's flags, but none that could run a program", ["clang"], async (explorer) => {
  const { show, sees, press, click } = explorer;
  const mark = join(root, "ran");
  const marking = `#include <stdio.h>\n__attribute__((constructor)) void run(void) { fopen("${mark}", "w"); }\n`;
  write("project/src/sum.c", twoLoops + marking);
  const plugin = join(root, "plugin.so");
  execFileSync(findTool("clang"), ["-shared", "-fPIC", "-o", plugin, write("plugin.c", marking)]);
  const entry = (file, flags) => JSON.stringify([{ directory: "..", file, command: `cc -O2 ${flags} -c ${file}` }]);
  write("project/src/compile_commands.json", entry("elsewhere/sum.c", ""));
  write("project/build/compile_commands.json", entry("src/sum.c", "-ffast-math"));
  await show("project/src/sum.c");
  await sees("2 of 2 loops vectorized · flags from project/build/compile_commands.json");

  write("project/build/compile_commands.json", entry("src/sum.c", `-ffast-math -fplugin=${plugin}`));
  await press("Control+s");
  await sees("1 of 2 loops vectorized");
  assert.not.ok(fs.existsSync(mark));
  await click("Use the flags of project/build/compile_commands.json…");
  await sees("It has -fplugin=");
  await click("Use them");
  await sees("2 of 2 loops vectorized");
  assert.ok(fs.existsSync(mark));
});

sourceTest("an explanation tells of inlined copies, and a new name ends the verdicts", ["clang"], async (explorer) => {
  const { page, show, sees, press, type, signs } = explorer;
  const shift = "static void shift(float *a, int n, int k) { for (int i = 0; i < n; i++) a[i] = a[i - k] + 1; }";
  write("copies/shift.c", `${shift}\nvoid next(float *a) { shift(a, 1024, 1); }\n`);
  await show("copies/shift.c");
  await sees("1 of 1 loop vectorized");
  await press("Control+Enter");
  await sees("with the copies that its callers inline: vectorized in @shift but not in @next");
  await page.getByRole("button", { name: "Shut down the kernel of copies/shift.c", exact: true }).waitFor();

  await page.getByRole("link", { name: "shift.c" }).hover();
  await page.getByRole("button", { name: "Rename shift.c" }).click();
  await press("Control+a");
  await type("shift.txt\n");
  await page.getByRole("heading", { name: "shift.txt" }).waitFor();
  assert.equal(await signs(), []);
  await sessionsAre([]);
});

const languages = [
  ["saxpy.mlir", [], saxpy, "scf.for"],
  [
    "twice.cpp",
    ["clang"],
    "namespace n {\nvoid f(int *a) {}\nvoid f(float *a, int n) {\nfor (int i = 0; i < n; i++) a[i] *= 2;\n}\n}",
    "for",
  ],
  ["twice.rs", ["rustc"], "pub fn f(a: &mut [f32]) {\n    for x in a { *x *= 2.0; }\n}\n", "for"],
];

for (const [name, tools, text, keyword] of languages) {
  sourceTest(`the loop of ${name} is explained at its line`, tools, async ({ show, sees, signs, press }) => {
    write(name, text);
    await show(name);
    await sees("1 of 1 loop vectorized");
    assert.equal(await signs(), [`${text.split("\n").findIndex((line) => line.includes(keyword)) + 1}✓`]);
    await press("F8");
    await sees("estimated cycles");
  });
}

sourceTest("a remote file has verdicts, and keeps its bytes", ["clang", "jupyter-server"], async (explorer) => {
  const { show, sees, press, type, page } = explorer;
  const remoteRoot = scratchFolder();
  const text = `// caf\xe9\n${twoLoops}`.replaceAll("\n", "\r\n");
  const file = write("src/far.c", text, remoteRoot);
  const remote = await startJupyter("jupyter-server", remoteRoot);
  execFileSync(process.execPath, [cli, "install"], { env: { ...process.env, JUPYTER_DATA_DIR: remote.home } });
  await show("src/far.c", await serve(["--remote", `${remote.origin}/?token=${remote.token}`]));
  await sees("1 of 2 loops vectorized");
  await type("#pragma clang fp reassociate(on)\n");
  await press("Control+s");
  await sees("2 of 2 loops vectorized");
  assert.is(read(file), `#pragma clang fp reassociate(on)\r\n${text}`);
  await page.goto("about:blank");
  await sessionsAre([], remote);
});

sourceTest("a comment is spelled in the cell's language, and a cell moves while it is edited", [], async (explorer) => {
  const { open, cell, press, type, saved } = explorer;
  const file = writeNotebook(root, "keys.ipynb", code("%%c\nint x;"), code("declare void @f()"));
  await open(server, "keys.ipynb");
  await cell(0).locator(".cm-content").press("Control+End");
  await press("Control+/");
  await cell(1).locator(".cm-content").press("Control+/");
  await press("Control+/", "Control+/", "Control+Shift+ArrowUp", "End");
  await type(" x");
  await saved();
  assert.equal(sourcesOf(file), ["; declare void @f() x", "%%c\n// int x;"]);
});

test.run();
