/** The explorer in Chromium, as its tests and its benchmark drive it. */
import { chromium } from "playwright-core";
import * as assert from "uvu/assert";
import { findTool, testWith } from "../support/tools.js";

let launched: ReturnType<typeof chromium.launch> | undefined;

export async function closeBrowser() {
  await (await launched)?.close();
}

/** Makes tests that each get a page of their own, and leave no kernel on `server`. */
export function explorerTests(server) {
  return (name, body, tools = []) =>
    testWith(["chromium", ...tools], name, async () => {
      const explorer = await newPage();
      try {
        await body(explorer);
        assert.equal(explorer.faults, []);
      } finally {
        await explorer.page.close();
        for (const { id } of (await server.api("GET", "kernels")).body) await server.api("DELETE", `kernels/${id}`);
      }
    });
}

/** `faults` gathers script errors, and whatever the content security policy had to block. */
export async function newPage(options = {}) {
  launched ??= chromium.launch({ executablePath: findTool("chromium") });
  const page = await (await launched).newPage({ viewport: { width: 1280, height: 860 }, ...options });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("dialog", (dialog) => dialog.accept());
  const shown = page.locator(".pane:not([inert])");
  const cell = (index) => shown.locator(".cell").nth(index);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const kernelIs = (state) => shown.locator(`.kernel-state[data-state=${state}]`).waitFor();
  return {
    page,
    faults,
    cell,
    press,
    kernelIs,
    click: (name) => page.getByRole("button", { name, exact: true }).click(),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    saved: () => shown.locator(".save-state").getByText("Saved", { exact: true }).waitFor(),
    async open({ origin, token }, path) {
      await page.goto(`${origin}/?${new URLSearchParams({ token, path })}`);
      await kernelIs("Idle");
    },
    /** Answers a dialog that asks for a name. */
    async name(text) {
      await page.getByLabel("Name", { exact: true }).fill(text);
      await press("Enter");
    },
    async fileTool(tool, name) {
      await page.getByRole("link", { name, exact: true }).hover();
      await page.getByRole("button", { name: `${tool} ${name}`, exact: true }).click();
    },
    async show(name) {
      await page.getByRole("link", { name, exact: true }).click();
      await shown.getByRole("heading", { name, exact: true }).waitFor();
    },
    async fill(index, text) {
      const editor = cell(index).locator(".cm-content");
      await editor.press("ControlOrMeta+a");
      // Pasted, since the browser takes minutes to type thousands of lines.
      await editor.evaluate((element, pasted) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", pasted);
        element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
      }, text);
    },
  };
}
