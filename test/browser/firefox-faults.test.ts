/** Firefox has words of its own for a program's faults. A reader gets Node's all the same. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { code, writeNotebook } from "../kernel/served.js";
import { scratchFolder } from "../kernel/support.js";
import { findTool, testWith } from "../support/tools.js";
import { lanebook } from "./support.js";

const functions = `define i32 @endless(i32 %n) {
  %inner = call i32 @endless(i32 %n)
  %r = xor i32 %inner, %n
  ret i32 %r
}
define i32 @divide(i32 %a, i32 %b) {
  %r = sdiv i32 %a, %b
  ret i32 %r
}
declare void @llvm.trap()
define void @stop() {
  call void @llvm.trap()
  ret void
}`;

const faults = [
  ["%run @endless(1)", /In\[1\]:\d+:\d+: error: stack overflow/],
  ["%run @endless(1) --backend interp", /In\[1\]:2:\d+: error: .*the stack is exhausted/],
  ["%run @divide(-2147483648, -1)", /In\[1\]:7:\d+: error: signed division overflows/],
  ["%run @stop()", /In\[1\]:12:\d+: error: the program trapped/],
];

testWith(["firefox-esr"], "in Firefox, traps and endless recursion are located errors of the program", async () => {
  const folder = scratchFolder();
  writeNotebook(folder, "a.ipynb", code(functions), ...faults.map(([text]) => code(text)));
  assert.match(lanebook(folder, "report", "a.ipynb", "--live").stderr, "stack overflow");
  const browser = await launch({ browser: "firefox", executablePath: findTool("firefox-esr") });
  try {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(join(folder, "a.html")).href);
    await (await page.waitForSelector(".live-bar button")).click();
    await page.waitForFunction(() => /^Done|failed/.test(document.querySelector(".live-bar .status").textContent));
    const [, ...shown] = await page.$$eval(".outputs", (all) => all.map(({ textContent }) => textContent));
    for (const [position, [, message]] of faults.entries()) assert.match(shown[position], message);
  } finally {
    await browser.close();
  }
});

test.run();
