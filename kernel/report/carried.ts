/** Gathers what a page must carry, within a size that a page can bear. */
import { readFileSync, statSync } from "node:fs";
import { formatBytes } from "../../renderers/format.js";
import type { Carried } from "../../src/host/carried.js";
import type { Collected } from "../../src/host/node/carrying.js";

/** Takes the smallest files first, and warns of those that are left behind. */
export function carriedFrom(
  { paths, answers }: Omit<Collected<unknown>, "result">,
  folder: string,
  mostBytes: number,
): Carried {
  const files: Record<string, Uint8Array> = {};
  let room = mostBytes;
  for (const path of paths.toSorted((a, b) => statSync(a).size - statSync(b).size)) {
    const { size } = statSync(path);
    room -= size;
    if (room >= 0) files[path] = readFileSync(path);
    else
      console.error(
        `lanebook: warning: ${path} (${formatBytes(size)}) is left out, since a page holds ${formatBytes(mostBytes)} of files; cells that read it will not rerun`,
      );
  }
  // Flags and IR name the folder. Otherwise it is nobody's business.
  const isEmpty = paths.length + Object.keys(answers).length === 0;
  return { folder: isEmpty ? "/" : folder, files, answers };
}
