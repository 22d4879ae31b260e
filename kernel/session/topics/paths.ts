/** The names of files, where a command, a binding or an `#include` takes one. */
import { kindOfPath } from "../../../src/api/languages.js";
import { host } from "../../../src/host/index.js";
import { type Place, type Topic, unexplained } from "./topic.js";

/** The line up to the cursor, with the path so far, and the files that fit. A folder always does. */
const takers: readonly [line: RegExp, fits: (name: string) => boolean][] = [
  [/^\s*%load\s+(?!.*\s-)["']?([^"']*)$/, (name) => kindOfPath(name) !== undefined],
  [/^\s*%project\s+["']?([^"']*)$/, () => false],
  [/^\s*%profile\s+(?!.*(?:@|\s-))["']?([^"'\s-][^"']*)$/, () => true],
  [/\bload\(\s*["']([^"']*)$/, () => true],
  [/^\s*#\s*include\s*"([^"]*)$/, (name) => /\.(?:h|hh|hpp|hxx|inc|c|cpp)$/.test(name)],
];

/** `folder` is the kernel's. */
export function pathTopic(place: Place, folder: string): Topic | undefined {
  for (const [line, fits] of takers) {
    const path = line.exec(place.before())?.[1];
    if (path === undefined) continue;
    const name = path.slice(path.lastIndexOf("/") + 1);
    const parent = host.files.resolve(folder, path.slice(0, path.length - name.length));
    const entries = host.files.list(parent).filter((entry) => !entry.startsWith(".") || name.startsWith("."));
    const glossary = unexplained(entries.filter((entry) => entry.endsWith("/") || fits(entry)));
    return { start: place.cursor - name.length, end: place.cursor, glossary };
  }
  return undefined;
}
