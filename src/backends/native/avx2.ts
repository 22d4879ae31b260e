/** Replaces intrinsics that LLVM compiles poorly for AVX2 with functions of our own, in the text of a module. */
import { cpus } from "node:os";
import { compressFunction, compressIntrinsics, type VectorStore } from "./compress.js";

const DECLARATION =
  /^declare void @llvm\.(masked\.(compressstore|store)\.v(\d+)[if](8|16|32|64)(?:\.p0)?)\((<\d+ x \w+>), ptr[ ,].*$/gm;

/** AMD's masked store takes a dozen cycles whatever the mask, which is worth two branches to avoid. */
function guardedStore({ name, type, lanes }: VectorStore, intrinsic: string): string {
  return `define internal void @${name}(${type} %data, ptr %target, i32 %alignment, <${lanes} x i1> %mask) alwaysinline {
  %bits = bitcast <${lanes} x i1> %mask to i${lanes}
  switch i${lanes} %bits, label %some [ i${lanes} 0, label %done i${lanes} -1, label %all ], !prof !{!"branch_weights", i32 8, i32 1, i32 1}
all:
  store ${type} %data, ptr %target, align 1
  br label %done
some:
  call void @${intrinsic}(${type} %data, ptr %target, i32 1, <${lanes} x i1> %mask)
  br label %done
done:
  ret void
}`;
}

function replacementFor(kind: string, store: VectorStore, intrinsic: string): string | undefined {
  if (kind === "compressstore") return compressFunction(store);
  const isSlow = store.size < 4 || cpus()[0]?.model.includes("AMD");
  return isSlow && store.lanes <= 32 ? guardedStore(store, intrinsic) : undefined;
}

export function tuneForAvx2(text: string): string {
  let tuned = text;
  const added: string[] = [];
  for (const [, suffix, kind, lanes, bits, type] of text.matchAll(DECLARATION)) {
    const store = { name: `lanebook.${suffix}`, type, lanes: Number(lanes), size: Number(bits) / 8 };
    const replacement = replacementFor(kind, store, `llvm.${suffix}`);
    if (!replacement) continue;
    tuned = tuned.replace(new RegExp(String.raw`^(  (?:\w+ )?call void @)llvm\.${suffix}\(`, "gm"), `$1${store.name}(`);
    added.push(replacement);
  }
  const isDeclared = (declaration: string): boolean =>
    text.includes(declaration.slice(declaration.indexOf("@"), declaration.indexOf("(") + 1));
  return added.length === 0
    ? text
    : [tuned, ...added, ...compressIntrinsics.filter((line) => !isDeclared(line)), ""].join("\n");
}
