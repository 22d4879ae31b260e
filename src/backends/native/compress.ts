/** `llvm.masked.compressstore` for AVX2, where LLVM would branch on every lane, by the method of `packing.ts`. */
import { hasLastRun, packingTable, runLengths } from "../runtime/packing.js";

const DECLARATION = /^declare void @llvm\.masked\.compressstore\.(v(\d+)[if](8|16|32|64))\((<\d+ x \w+>), ptr[ ,].*$/gm;

interface Compress {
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

function storeGroup({ name, lanes, size }: Compress, at: number): string {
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

function definition(compress: Compress): string {
  const { name, type, lanes, size } = compress;
  const { group, units, row, unit } = permuter(size);
  const table = Buffer.from(packingTable(group, units, row));
  const groups = Array.from({ length: lanes / group }, (_, at) => storeGroup(compress, at));
  return `@${name}.table = private constant [${table.length} x i8] c"${table.toString("hex").replace(/../g, "\\$&")}", align 64
define internal void @${name}(${type} %data, ptr %cursor0, <${lanes} x i1> %mask) alwaysinline {
  %units = bitcast ${type} %data to <${lanes * units} x ${unit}>${groups.join("")}
  ret void
}`;
}

const intrinsics = [
  "declare i64 @llvm.ctpop.i64(i64)",
  "declare <8 x i32> @llvm.x86.avx2.permd(<8 x i32>, <8 x i32>)",
  "declare <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8>, <16 x i8>)",
];

/** Takes and gives the text of a module. */
export function expandCompress(text: string): string {
  let expanded = text;
  for (const [declaration, suffix, lanes, bits, type] of text.matchAll(DECLARATION)) {
    const compress = { name: `lanebook.compress.${suffix}`, type, lanes: Number(lanes), size: Number(bits) / 8 };
    if (compress.lanes % permuter(compress.size).group !== 0) continue;
    const call = new RegExp(String.raw`^(  (?:\w+ )?call void @)llvm\.masked\.compressstore\.${suffix}\(`, "gm");
    expanded = expanded.replace(declaration, () => definition(compress)).replace(call, `$1${compress.name}(`);
  }
  if (expanded === text) return text;
  const missing = intrinsics.filter(
    (declaration) => !text.includes(declaration.slice(0, declaration.indexOf("(") + 1)),
  );
  return [expanded, ...missing, ""].join("\n");
}
