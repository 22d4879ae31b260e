/** `llvm.masked.compressstore` for AVX2, where LLVM would branch on every lane, by the method of `packing.ts`. */
import { hasLastRun, packingTable, runLengths } from "../../runtime/packing.js";

/** A store of one vector type, and the name of the function that does it. */
export interface VectorStore {
  readonly name: string;
  readonly type: string;
  readonly lanes: number;
  /** Of one lane, in bytes. */
  readonly size: number;
}

/** Wide lanes are permuted as the words of a 32-byte register, and narrow ones as the bytes of a 16-byte one. */
function permuter(size: number) {
  return size >= 4
    ? { group: 32 / size, units: size / 4, row: 8, unit: "i32", intrinsic: "llvm.x86.avx2.permd" }
    : { group: 8, units: size, row: 16, unit: "i8", intrinsic: "llvm.x86.ssse3.pshuf.b.128" };
}

function sequence(first: number, count: number, length = count): string {
  const lanes = Array.from({ length }, (_, lane) => `i32 ${first + (lane % count)}`);
  return `<${length} x i32> <${lanes.join(", ")}>`;
}

function storeGroup({ name, lanes, size }: VectorStore, at: number): string {
  const { group, units, row, unit, intrinsic } = permuter(size);
  const [all, register] = [`<${lanes * units} x ${unit}>`, `<${row} x ${unit}>`];
  const store = (id: string, first: number, count: number, place: string): string => `
  %run${id} = shufflevector ${register} %packed${at}, ${register} poison, ${sequence(first * units, count * units)}
  store <${count * units} x ${unit}> %run${id}, ptr ${place}, align 1`;
  const stores = runLengths(group).map((run) => {
    const id = `${at}.${run}`;
    const last = hasLastRun(run, group) ? store(`${id}.last`, group / 2, run, `%last${id}`) : "";
    return `
  %has${id} = icmp uge i64 %count${at}, ${run}
  br i1 %has${id}, label %store${id}, label %fewer${id}
store${id}:
  %last${id} = getelementptr i${8 * size}, ptr %cursor${at + 1}, i64 ${-run}${store(id, 0, run, `%cursor${at}`)}${last}
  br label %done${at}
fewer${id}:`;
  });
  return `
  %on${at} = shufflevector <${lanes} x i1> %mask, <${lanes} x i1> poison, ${sequence(at * group, group)}
  %bits${at} = bitcast <${group} x i1> %on${at} to i${group}
  %index${at} = zext i${group} %bits${at} to i64
  %entry${at} = getelementptr [${row} x i8], ptr @${name}.table, i64 %index${at}
  %row${at} = load <${row} x i8>, ptr %entry${at}, align 1
  %control${at} = ${unit === "i8" ? "bitcast" : "zext"} <${row} x i8> %row${at} to ${register}
  %group${at} = shufflevector ${all} %units, ${all} poison, ${sequence(at * group * units, group * units, row)}
  %packed${at} = call ${register} @${intrinsic}(${register} %group${at}, ${register} %control${at})
  %count${at} = call i64 @llvm.ctpop.i64(i64 %index${at})
  %cursor${at + 1} = getelementptr i${8 * size}, ptr %cursor${at}, i64 %count${at}${stores.join("")}
  br label %done${at}
done${at}:`;
}

export function compressFunction(compress: VectorStore): string | undefined {
  const { name, type, lanes, size } = compress;
  const { group, units, row, unit } = permuter(size);
  if (lanes % group !== 0) return undefined;
  const table = Buffer.from(packingTable(group, units, row));
  const groups = Array.from({ length: lanes / group }, (_, at) => storeGroup(compress, at));
  return `@${name}.table = private constant [${table.length} x i8] c"${table.toString("hex").replace(/../g, "\\$&")}", align 64
define internal void @${name}(${type} %data, ptr %cursor0, <${lanes} x i1> %mask) alwaysinline {
  %units = bitcast ${type} %data to <${lanes * units} x ${unit}>${groups.join("")}
  ret void
}`;
}

export const compressIntrinsics = [
  "declare i64 @llvm.ctpop.i64(i64)",
  "declare <8 x i32> @llvm.x86.avx2.permd(<8 x i32>, <8 x i32>)",
  "declare <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8>, <16 x i8>)",
];
