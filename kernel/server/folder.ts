/** The folder that is served. Every path from a client becomes a real one here, and only here. */
import { lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { HttpError } from "./http.js";

/** Hidden names include `..`, and keep `.git` and `.ssh` out of reach. */
function isServedName(name: string): boolean {
  return !name.startsWith(".") && !/[\\\0]/.test(name);
}

export function pathParts(path: string): string[] {
  return path.split("/").filter((part) => part !== "");
}

export class Folder {
  readonly root: string;

  constructor(root: string) {
    this.root = realpathSync(root);
  }

  /** Where the entry is, which may be a link and need not exist. Its folder must. */
  entry(path: string): string {
    const parts = pathParts(path);
    if (!parts.every(isServedName)) throw new HttpError(404, `${path} is hidden, or outside the served folder`);
    if (parts.length === 0) return this.root;
    const place = join(this.root, ...parts);
    return join(this.confined(dirname(place), path), basename(place));
  }

  /** What the entry leads to, or where it would be created. */
  target(path: string): string {
    const entry = this.entry(path);
    return lstatSync(entry, { throwIfNoEntry: false }) ? this.confined(entry, path) : entry;
  }

  /** For a kernel's working folder. A client may name one that is only on its own machine. */
  nearestFolder(path: string): string {
    try {
      const target = this.target(path);
      return statSync(target).isDirectory() ? target : dirname(target);
    } catch {
      return this.root;
    }
  }

  private confined(place: string, path: string): string {
    const real = realpathSync(place);
    const way = relative(this.root, real);
    const isInside = join(this.root, way) === real && way.split(sep).every(isServedName);
    if (!isInside) throw new HttpError(404, `${path} is hidden, or outside the served folder`);
    return real;
  }
}
