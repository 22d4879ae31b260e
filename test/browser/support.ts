/** Pages that the command line writes. They hold the bundles of the build, so this is the built command. */
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import * as assert from "uvu/assert";

export function lanebook(cwd, ...args) {
  return spawnSync(process.execPath, [resolve("dist/kernel/cli/main.js"), ...args], { cwd, encoding: "utf8" });
}

export function succeeds(cwd, ...args) {
  const result = lanebook(cwd, ...args);
  assert.is(result.status, 0, result.stderr);
  return result;
}

/** Runs in the page: presses a button that downloads something, and gives its text. */
export async function downloadedBy(label) {
  const { createObjectURL } = URL;
  let blob = new Blob();
  URL.createObjectURL = (made) => {
    blob = made;
    return "#";
  };
  document.addEventListener("click", (event) => event.target.download && event.preventDefault(), { once: true });
  [...document.querySelectorAll("button")].find(({ textContent }) => textContent === label).click();
  URL.createObjectURL = createObjectURL;
  return blob.text();
}
