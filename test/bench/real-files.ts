/**
 * Times `lanebook build` against `clang -O3` on whole C files, and gives its peak memory.
 *
 *   node --import tsx test/bench/real-files.ts [FILE...]
 *
 * Without files it takes five libraries of Debian's libstb-dev, and 30,000 lines of copies of the benchmark kernels.
 * LANEBOOK_BASELINE names the `main.js` of another build, which is then measured beside this one.
 */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { geometricMean } from "simple-statistics";
import { requireClang } from "../../src/host/node/clang.js";
import { inWorkspace } from "../../src/host/node/workspace.js";
import { unknownLocation } from "../../src/ir/location.js";

const LIBRARIES = ["image", "image_resize", "image_write", "truetype", "vorbis"];
const LINES = 30_000;
const PRINT_PEAK = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

const library = (name) =>
  `#define STB_${name.toUpperCase()}_IMPLEMENTATION\n#define STBI_NO_SIMD\n#include <stb/stb_${name}.h>\n`;

function copiedKernels() {
  const text = readFileSync("test/bench/kernels.c", "utf8");
  const start = text.indexOf("// fill=");
  const kernels = text.slice(start);
  const length = Math.ceil(LINES / kernels.split("\n").length);
  const copies = Array.from({ length }, (_, copy) => kernels.replaceAll("(int n, float", `_${copy}(int n, float`));
  return text.slice(0, start) + copies.join("");
}

function defaultFiles(folder) {
  const texts = [...LIBRARIES.map((name) => [`stb_${name}.c`, library(name)]), ["kernels.c", copiedKernels()]];
  return texts.map(([name, text]) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  });
}

function measure(program, args) {
  const start = performance.now();
  const output = execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  return { seconds: (performance.now() - start) / 1000, megabytes: Number(output) / 1024 };
}

const builds = Object.entries({ lanebook: "dist/kernel/cli/main.js", baseline: process.env.LANEBOOK_BASELINE }).filter(
  ([, main]) => main,
);

await inWorkspace(async (folder) => {
  const output = ["-o", join(folder, "out.o")];
  const files = process.argv.length > 2 ? process.argv.slice(2) : defaultFiles(folder);
  const ratios = builds.map(() => []);
  for (const file of files) {
    const clang = measure(requireClang("This", unknownLocation), ["-O3", "-march=native", "-c", file, ...output]);
    const columns = builds.map(([name, main], position) => {
      const { seconds, megabytes } = measure(process.execPath, [
        "--import",
        PRINT_PEAK,
        main,
        "build",
        file,
        ...output,
      ]);
      const ratio = seconds / clang.seconds;
      ratios[position].push(ratio);
      return `${name} ${seconds.toFixed(1)} s (${ratio.toFixed(1)}x), ${megabytes.toFixed(0)} MB`;
    });
    console.log(`${basename(file)}: clang ${clang.seconds.toFixed(1)} s; ${columns.join("; ")}`);
  }
  for (const [position, [name]] of builds.entries()) {
    console.log(`${name} takes ${geometricMean(ratios[position]).toFixed(1)}x clang's time in the mean`);
  }
});
