#!/usr/bin/env node
/** The command line. It only describes the commands: each one's code is loaded when it runs. */
import { Command, InvalidArgumentError, Option } from "commander";
import {
  aliasCheckKinds,
  backendNames,
  DEFAULT_BACKEND,
  type Factor,
  factorFault,
  formats,
  type Tuning,
  targetNames,
  tuningDocs,
} from "../../src/api/choices.js";
import { EXTENSIONS, inputKinds, kindOfPath } from "../../src/api/languages.js";
import { version } from "../package.js";
import { tuneForOneCompilation } from "../tuning.js";
import { reportFailure } from "./errors.js";

/** `--` begins the flags of a file's compiler. In front of a file's name it ends the options, as everywhere. */
function findSeparator(words: readonly string[]): number {
  const at = words.indexOf("--");
  const next = words[at + 1] ?? "";
  const namesFile = at === words.length - 2 && kindOfPath(next) && !words.slice(0, at).some(kindOfPath);
  return at >= 0 && /^[-@]./.test(next) && !namesFile ? at : words.length;
}

const separator = findSeparator(process.argv);
const compilerFlags = process.argv.slice(separator + 1);

const program = new Command("lanebook")
  .description("A Jupyter kernel and explorer for loop vectorization.")
  .version(version)
  .exitOverride();

function factorOption(name: Factor): Option {
  return new Option(`--${name} <n>`, tuningDocs[name]).argParser((text) => {
    const fault = factorFault(name, Number(text));
    if (fault) throw new InvalidArgumentError(fault);
    return Number(text);
  });
}

/** `--cpu` is checked, and chooses the target where none is given. */
async function settleProcessor(command: Command): Promise<void> {
  if (command.getOptionValue("cpu") === undefined) return;
  const { withProcessor } = await import("../../src/api/machines.js");
  command.setOptionValue("target", (await withProcessor<Tuning>(command.opts())).target);
}

/** A command that reads a file and may optimize it. */
function compilerCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument("<file>", `a ${EXTENSIONS} file, a .txt VPlan dump, or - for standard input`)
    .usage("[options] <file> [-- compiler flags]")
    .option("--project <folder>", "take the file's flags from FOLDER/compile_commands.json")
    .hook("preAction", (command) => void command.setOptionValue("compilerFlags", compilerFlags))
    .hook("preAction", settleProcessor)
    .addOption(new Option("--from <language>", "the language, where the extension does not say").choices(inputKinds))
    .option("--passes <a,b,c>", "the pipeline: names of passes, default, no-NAME, or none", (text) =>
      text.split(/\s*,\s*/),
    )
    .addOption(factorOption("vf"))
    .addOption(factorOption("uf"))
    .addOption(new Option("--target <name>", tuningDocs.target).choices(targetNames))
    .option("--cpu <name>", tuningDocs.cpu)
    .addOption(factorOption("vscale"))
    .addOption(new Option("--alias-checks <kind>", tuningDocs.aliasChecks).choices(aliasCheckKinds));
}

const output = ["-o, --output <file>", "where to write, instead of standard output"] as const;
const prefix = ["--prefix <folder>", "use FOLDER/share/jupyter instead of the user's Jupyter folder"] as const;

compilerCommand("opt", "Run the pipeline and print the result.")
  .addOption(new Option("--emit <format>", "the default is the input's language").choices([...formats, "c", "vplan"]))
  .option("--split-input-file", "treat the parts between '// -----' lines separately")
  .option(...output)
  .hook("preAction", tuneForOneCompilation)
  .action(async (file, flags) => (await import("./opt.js")).opt(file, flags));

compilerCommand("run", "Run a function: what it prints, then each result on its own line.")
  .option("--entry <function>", "the function to call", "main")
  .option("--args <list>", "its arguments, as in a cell: '64, f32[64] iota'")
  .addOption(
    new Option(
      "--backend <name>",
      `where it runs; the default is ${DEFAULT_BACKEND}, or qemu for a target that needs it`,
    ).choices(backendNames),
  )
  .action(async (file, flags) => (await import("./run.js")).run(file, flags));

compilerCommand("remarks", "Give one verdict for each loop of the source.")
  .option("--json", "print them as JSON")
  .option("--function <name>", "only the loops of this function")
  .option("--line <[file:]n>", "only the loop on this line")
  .option(...output)
  .hook("preAction", tuneForOneCompilation)
  .action(async (file, flags) => (await import("./remarks.js")).remarks(file, flags));

compilerCommand("build", "Compile for use elsewhere.")
  .requiredOption("-o, --output <file>", "a .wasm, .so or .o file")
  .hook("preAction", tuneForOneCompilation)
  .action(async (file, flags) => (await import("./build.js")).build(file, flags));

compilerCommand(
  "check",
  "Run before and after every pass on generated inputs, and name the first that changes a result.",
)
  .option("--entry <function>", "the function to check; the default is every one that is visible")
  .option("--against <function>", "check instead that this function does what the entry does")
  .addOption(
    new Option("--backend <name>", "whose code is run last; the default is wasm and native").choices(backendNames),
  )
  .action(async (file, flags) => (await import("./check.js")).check(file, flags));

compilerCommand("draw", "Draw one graph as SVG.")
  .addOption(new Option("--view <name>", "which graph").choices(["cfg", "regions", "vplan"]).makeOptionMandatory())
  .option("--function <name>", "the default is the first that is defined, or the first with a plan")
  .option(...output)
  .action(async (file, flags) => (await import("./draw.js")).draw(file, flags));

program
  .command("survey")
  .description("Write one HTML page with every loop of a project.")
  .requiredOption("--project <folder>", "the folder that holds compile_commands.json")
  .option("--profile <file>", "what a program wrote that was built with LANEBOOK_CC_PROFILE=1")
  .option("-o, --output <file>", "the page", "survey.html")
  .action(async (flags) => (await import("./survey.js")).survey(flags));

program
  .command("calibrate")
  .description("Measure this processor's costs, and use them for native code from now on.")
  .action(async () => (await import("./calibrate.js")).calibrate());

program.command("cc [arguments...]").description("Compile and link C as clang does, with Lanebook's vectorizer.");
program.command("c++ [arguments...]").description("The same for C++.");

program
  .command("report")
  .description("Run a notebook, and write it as one HTML file.")
  .argument("<notebook>", "an .ipynb file")
  .option("-o, --output <file>", "the HTML file; by default beside the notebook, unless --inplace or --check is given")
  .option("-p, --parameter <NAME=VALUE>", "bind a parameter; may be repeated", (text, all: string[] = []) => [
    ...all,
    text,
  ])
  .option("--live", "let the reader edit and rerun the cells, in the browser")
  .option("--inplace", "store the outputs in the notebook")
  .option("--check", "show what differs from the stored outputs")
  .option("--timings <file>", "write every timing to a .csv or .json file")
  .action(async (file, flags) => (await import("./report.js")).report(file, flags));

program
  .command("site")
  .description("Write the explorer and some notebooks as static files, which run in the reader's browser.")
  .argument("<places...>", "folders of notebooks, or .ipynb files")
  .requiredOption("-o, --output <folder>", "where the site goes")
  .action(async (places, flags) => (await import("./site.js")).site(places, flags));

program
  .command("serve")
  .description("Serve the explorer, on loopback.")
  .argument("[place]", "a folder, or a notebook to open; the default is the current folder")
  .option("--port <n>", "0 picks a free one")
  .option("--remote <url>", "use the kernels and files of this Jupyter Server or JupyterHub server")
  .action(async (place, flags) => (await import("./serve.js")).serve(place, flags));

program
  .command("install")
  .description("Install the Jupyter kernel and the JupyterLab extension.")
  .option(...prefix)
  .action(async (flags) => (await import("./install.js")).install(flags));

program
  .command("uninstall")
  .description("Remove the Jupyter kernel and the JupyterLab extension.")
  .option(...prefix)
  .action(async (flags) => (await import("./install.js")).uninstall(flags));

program
  .command("kernel")
  .description("Run the kernel. Jupyter starts this.")
  .requiredOption("-f, --connection-file <file>", "the ports and the key")
  // Some clients add arguments that are meant for ipykernel.
  .allowUnknownOption()
  .allowExcessArguments()
  .action(async (flags) => (await import("./kernel.js")).kernel(flags));

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? 0 : reportFailure(error)),
);

async function main(): Promise<void> {
  const [command, ...args] = process.argv.slice(2);
  // All their arguments are clang's, also `--version` and `--help`.
  if (command === "cc" || command === "c++") process.exitCode = await (await import("./cc.js")).cc(command, args);
  else await program.parseAsync(process.argv.slice(0, separator));
}

// Setting the code, rather than exiting, lets a large output drain.
await main().catch((error) => {
  process.exitCode = reportFailure(error);
});
