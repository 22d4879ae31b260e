/** Turns text into bytes with wabt. */
import { host } from "../../host/index.js";

type Wabt = Awaited<ReturnType<typeof import("wabt")>>;

export interface Assembled {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** One line for each piece of the output, with its offset. Empty unless it was asked for. */
  readonly log: string;
}

export type Assembler = (text: string, options?: { log?: boolean; padded?: boolean }) => Assembled;

let loading: Promise<Wabt> | undefined;

/** With `padded`, sizes take a fixed number of bytes, so that the offsets in the log are final. */
export async function loadAssembler(): Promise<Assembler> {
  loading ??= import("wabt").then((wabt) => wabt.default());
  const wabt = await loading;
  return (text, { log = false, padded = false } = {}) => {
    // wabt is itself wasm, and optimizing it takes longer than all that it does here.
    host.optimizeWasmAtOnce(false);
    const module = wabt.parseWat("lanebook.wat", new TextEncoder().encode(text));
    try {
      const binary = module.toBinary({ log, canonicalize_lebs: !padded });
      return { bytes: new Uint8Array(binary.buffer), log: binary.log };
    } finally {
      module.destroy();
      host.optimizeWasmAtOnce(true);
    }
  };
}
