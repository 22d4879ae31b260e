/** What a site gives to the workers of its kernels. */
import { join } from "pathe";
import type { Carried } from "../../../src/host/carried.js";
import { useCarried } from "../../../src/host/index.browser.js";
import type { WorkerSupplies } from "../../executor/executor.browser.js";
import { unpackCarried } from "../cargo.js";
import { once } from "../once.js";
import type { Manifest } from "./manifest.js";
import { type Entry, fetchPublished, type Shelf } from "./shelf.js";

/** No compiler reads these. */
const IR_OR_DATA = /\.(?:ipynb|mlir|ll|npy|txt)$/;
/** A compiler may have read one of these that the site does not list, since it holds only macros, types or constants. */
const INCLUDED = /\.(?:h|hh|hpp|hxx|inc|def|rs)$/;

export function siteSupplies(manifest: Manifest, shelf: Shelf): WorkerSupplies {
  const published = once(async () => unpackCarried(new TextDecoder().decode(await fetchPublished(manifest.carried))));
  const bytesByHash = new Map<string | undefined, Uint8Array>();
  const bytesOf = async (entry: Entry): Promise<Uint8Array> => {
    const bytes = bytesByHash.get(entry.file?.hash) ?? (await shelf.read(entry));
    if (entry.isPublished) bytesByHash.set(entry.file?.hash, bytes);
    return bytes;
  };
  const isChanged = ({ path, file }: Entry): boolean =>
    Object.hasOwn(manifest.files, path) ? manifest.files[path].hash !== file?.hash : INCLUDED.test(path);

  /** `cwd` is a folder of the shelf. */
  async function carriedFor(cwd = ""): Promise<Carried> {
    const { folder, files, answers } = await published();
    const inputs = [...(await shelf.entries()).values()].filter(({ path, file }) => file && !path.endsWith(".ipynb"));
    const onShelf = await Promise.all(inputs.map(async (entry) => [join(folder, entry.path), await bytesOf(entry)]));
    // A header of the reader's may change the translation of any file.
    const isStale = inputs.some((entry) => isChanged(entry) && !IR_OR_DATA.test(entry.path));
    const carried = { folder, files: { ...files, ...Object.fromEntries(onShelf) }, answers: isStale ? {} : answers };
    // The page completes paths itself.
    useCarried(carried);
    return { ...carried, folder: join(folder, cwd) };
  }
  const scriptUrl = once(async () =>
    URL.createObjectURL(new Blob([await fetchPublished(manifest.worker)], { type: "text/javascript" })),
  );
  return { scriptUrl, carriedFor };
}
