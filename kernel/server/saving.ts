/**
 * Saves that are whole or not at all, and that know what they replace.
 *
 * All of it is synchronous, so no other request, and no signal handler, comes between a check and its write.
 */
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { isRunning } from "../processes.js";

/** A draft is named for its process, so that one left by a killed process can be told from one being written. */
const DRAFT = /^\.lanebook-save-(\d+)$/;

export function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Null when there is no file. */
export function hashOnDisk(file: string): string | null {
  return fs.existsSync(file) ? hashOf(fs.readFileSync(file)) : null;
}

export function removeAbandonedDrafts(folder: string): void {
  for (const name of fs.readdirSync(folder)) {
    const pid = DRAFT.exec(name)?.[1];
    const isAbandoned = pid !== undefined && (Number(pid) === process.pid || !isRunning(Number(pid)));
    // Not being allowed to remove it is no reason to fail a listing.
    if (isAbandoned && isWritable(folder)) fs.rmSync(join(folder, name), { force: true });
  }
}

export function isWritable(place: string): boolean {
  try {
    fs.accessSync(place, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Replaces the file, or the one that it links to, and keeps its mode. */
export function saveAtomically(place: string, content: string | Uint8Array): void {
  const old = fs.statSync(place, { throwIfNoEntry: false });
  const file = old ? fs.realpathSync(place) : place;
  // A rename would replace a read-only file too.
  if (old) fs.accessSync(file, fs.constants.W_OK);
  removeAbandonedDrafts(dirname(file));
  const draft = join(dirname(file), `.lanebook-save-${process.pid}`);
  try {
    fs.writeFileSync(draft, content, { flag: "wx", flush: true, mode: old?.mode });
    if (old && process.getuid?.() === 0) fs.chownSync(draft, old.uid, old.gid);
    if (old) fs.chmodSync(draft, old.mode);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
