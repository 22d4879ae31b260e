/** Collects what a page must carry. The executor is a process of its own, so each item goes through a file. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { keyOf } from "../carried.js";
import type { Host } from "../host.js";
import { inWorkspace } from "./workspace.js";

const FOLDER_VARIABLE = "LANEBOOK_CARRY_TO";

type Item = { readonly path: string } | { readonly key: string; readonly answer: unknown };

function note(name: readonly string[], item: Item): void {
  const folder = process.env[FOLDER_VARIABLE];
  if (folder) writeFileSync(join(folder, keyOf(name)), JSON.stringify(item));
}

export const carry: Host["carry"] = {
  file: (path) => note([resolve(path)], { path: resolve(path) }),
  async answer(question, ask) {
    const answer = await ask();
    if (process.env[FOLDER_VARIABLE]) note(question, { key: keyOf(question), answer });
    return answer;
  },
};

export interface Collected<Result> {
  readonly result: Result;
  readonly paths: readonly string[];
  readonly answers: Record<string, unknown>;
}

/** From this process, and from those that `work` starts. */
export function collectCarried<Result>(work: () => Promise<Result>): Promise<Collected<Result>> {
  return inWorkspace(async (folder) => {
    process.env[FOLDER_VARIABLE] = folder;
    const result = await work().finally(() => delete process.env[FOLDER_VARIABLE]);
    const items = readdirSync(folder).map((name): Item => JSON.parse(readFileSync(join(folder, name), "utf8")));
    return {
      result,
      paths: items.flatMap((item) => ("path" in item ? item.path : [])).sort(),
      answers: Object.fromEntries(items.flatMap((item) => ("key" in item ? [[item.key, item.answer]] : []))),
    };
  });
}
