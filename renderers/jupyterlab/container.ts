/**
 * The script that JupyterLab loads: a module federation container. JupyterLab calls `init` with the packages that it
 * shares, then `get` for each module that the extension's package.json names.
 */
import { type Load, languagePlugin, rendererPlugin, type SharedPackages } from "./plugins.js";

type ShareScope = { [Name in keyof SharedPackages]: Record<string, { get(): Promise<() => SharedPackages[Name]> }> };

let scope: ShareScope;

/** These packages are singletons, so any version that is listed is the one in use. */
const load: Load = async (name) => (await Object.values(scope[name])[0].get())();

const page = globalThis as { _JUPYTERLAB?: Record<string, object> };
page._JUPYTERLAB ??= {};
page._JUPYTERLAB.lanebook = {
  init(shared: ShareScope): void {
    scope = shared;
  },
  async get(module: string): Promise<() => object> {
    const plugin = await (module === "./mimeExtension" ? rendererPlugin : languagePlugin)(load);
    return () => ({ __esModule: true, default: [plugin] });
  },
};
