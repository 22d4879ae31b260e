/** Lanebook's own machine code, with the way back from each instruction to its loop and its line. */

import type { Assembly } from "../backends/native/baseline/link.js";
import { compileModule, KEEP_LOOPS_FLAGS, librariesOf, SECTION_FLAGS } from "../backends/native/compiler.js";
import { numberPlaces } from "../backends/native/places.js";
import { checkPortable } from "../backends/native/portability.js";
import { host } from "../host/index.js";
import { cloneOp } from "../ir/clone.js";
import { memoized } from "../ir/lists.js";
import type { Position } from "../ir/location.js";
import type { Operation } from "../ir/operation.js";
import { type LoopWork, workOf } from "../passes/loop-work.js";
import type { Remarks } from "../passes/remarks.js";
import { findFunction } from "../runtime/signature.js";
import type { Target } from "../targets/target.js";
import { lowerForLinker } from "./emit.js";
import { requireTranslatable } from "./machines.js";

export interface OwnAssembly extends Assembly {
  /** What the loop around a place of the line table stands for. */
  workAt(position: Position): LoopWork | undefined;
}

/** `module` has been optimized, with these remarks, and is changed. `name` is the function to call. */
export async function ownAssembly(
  module: Operation,
  remarks: Remarks,
  name: string,
  { machine, keepsLoops }: { machine?: Target; keepsLoops?: boolean } = {},
): Promise<OwnAssembly> {
  const compiler = host.compiler("clang", findFunction(module, name).location);
  const places = numberPlaces(module);
  const workIn = memoized((loop: Operation) => workOf(loop, remarks));
  const works = places.map(({ loop }) => loop && workIn(loop));
  requireTranslatable(module, machine);
  await lowerForLinker(module, "native", machine);
  checkPortable(module);
  const fn = cloneOp(findFunction(module, name));
  return host.files.inTemporaryFolder(async (folder) => {
    const { path, flags } = await compileModule(module, "asm", folder, {
      machine,
      extraFlags: [...SECTION_FLAGS, ...(keepsLoops ? KEEP_LOOPS_FLAGS : [])],
      keepsLines: true,
    });
    return {
      fn,
      compiler,
      files: [{ text: host.files.textAt(path) ?? "", locate: ({ line }) => places[line - 1]?.location }],
      flags: flags.filter((flag) => !SECTION_FLAGS.includes(flag)),
      libraries: librariesOf(module),
      workAt: ({ line }) => works[line - 1],
    };
  });
}
