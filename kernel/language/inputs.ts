import { host } from "../../src/host/index.js";

/** A file that a cell names. A page that reruns the notebook takes it along. */
export function readInput(path: string): Uint8Array {
  const bytes = host.files.readNow(path);
  host.carry.file(path);
  return bytes;
}
