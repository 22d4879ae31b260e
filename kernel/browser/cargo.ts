/** What a page holds until its first run, as compressed text that is safe in a `script` element. */
import { base64 } from "@scure/base";
import { mapValues } from "../../renderers/notebook/format.js";
import type { Carried } from "../../src/host/carried.js";

async function through(stream: GenericTransformStream, bytes: Uint8Array): Promise<Uint8Array> {
  return new Uint8Array(
    await new Response(new Blob([new Uint8Array(bytes)]).stream().pipeThrough(stream)).arrayBuffer(),
  );
}

export const compress = (text: string): Promise<Uint8Array> =>
  through(new CompressionStream("gzip"), new TextEncoder().encode(text));

export async function decompress(bytes: Uint8Array): Promise<string> {
  return new TextDecoder().decode(await through(new DecompressionStream("gzip"), bytes));
}

export const pack = async (text: string): Promise<string> => base64.encode(await compress(text));
export const unpack = (packed: string): Promise<string> => decompress(base64.decode(packed));

export function packCarried(carried: Carried): Promise<string> {
  return pack(JSON.stringify({ ...carried, files: mapValues(carried.files, (bytes) => base64.encode(bytes)) }));
}

export async function unpackCarried(packed: string): Promise<Carried> {
  const carried = JSON.parse(await unpack(packed));
  return { ...carried, files: mapValues(carried.files, (text: string) => base64.decode(text)) };
}

/** The ids of the elements that hold the parts of a live report. */
export const CARGO_IDS = {
  editor: "lanebook-editor",
  worker: "lanebook-worker",
  carried: "lanebook-carried",
  notebook: "lanebook-notebook",
};
