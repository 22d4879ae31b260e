/** `lanebook install` and `uninstall`: the kernelspec, and the JupyterLab extension. */
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { nodeArguments, packageRoot } from "../package.js";
import { PROTOCOL_VERSION } from "../protocol/messages.js";

interface InstallFlags {
  readonly prefix?: string;
}

/** Where Jupyter looks for a user's kernels, by its own rules. */
function dataFolder({ prefix }: InstallFlags): string {
  const { JUPYTER_DATA_DIR, APPDATA, XDG_DATA_HOME } = process.env;
  if (prefix) return resolve(prefix, "share", "jupyter");
  if (JUPYTER_DATA_DIR) return resolve(JUPYTER_DATA_DIR);
  if (process.platform === "darwin") return join(homedir(), "Library", "Jupyter");
  if (process.platform === "win32" && APPDATA) return join(APPDATA, "jupyter");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "jupyter");
}

function folders(flags: InstallFlags): { kernel: string; extension: string } {
  const data = dataFolder(flags);
  return { kernel: join(data, "kernels", "lanebook"), extension: join(data, "labextensions", "lanebook") };
}

export function install(flags: InstallFlags): void {
  const { kernel, extension } = folders(flags);
  const spec = {
    argv: [process.execPath, ...nodeArguments("cli/main"), "kernel", "-f", "{connection_file}"],
    display_name: "Lanebook",
    language: "lanebook",
    interrupt_mode: "message",
    kernel_protocol_version: PROTOCOL_VERSION,
  };
  mkdirSync(kernel, { recursive: true });
  writeFileSync(join(kernel, "kernel.json"), `${JSON.stringify(spec, null, 2)}\n`);
  console.log(`installed the kernel in ${kernel}`);

  const built = join(packageRoot, "dist", "labextension");
  if (!existsSync(built)) {
    console.error("lanebook: the JupyterLab extension is not built (npm run build), so pictures will be static");
    return;
  }
  rmSync(extension, { recursive: true, force: true });
  cpSync(built, extension, { recursive: true });
  console.log(`installed the JupyterLab extension in ${extension}`);
}

export function uninstall(flags: InstallFlags): void {
  const present = Object.values(folders(flags)).filter((folder) => existsSync(folder));
  if (present.length === 0) console.log(`Lanebook is not installed in ${dataFolder(flags)}`);
  for (const folder of present) {
    rmSync(folder, { recursive: true });
    console.log(`removed ${folder}`);
  }
}
