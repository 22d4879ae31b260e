/** A site's script: the explorer, with its server inside the page. */
import "../gaps.js";
import { explain, pageUrl, serverSettings } from "../../../renderers/explorer/connection.js";
import { toast } from "../../../renderers/explorer/dialogs.js";
import { element } from "../../../renderers/explorer/dom.js";
import { supplyWorkers } from "../../executor/executor.browser.js";
import { holdsNotebook } from "./link.js";
import { MANIFEST_ID, type Manifest } from "./manifest.js";
import { serveWithinPage } from "./server.js";
import { Shelf } from "./shelf.js";
import { siteSupplies } from "./supplies.js";
import { siteTools } from "./tools.js";
import { importLink } from "./visitors.js";

const FROM_DISK =
  "This site needs a web server, and does not open from disk. Run `python3 -m http.server` in its folder, or put the folder on a web host.";

const manifest: Manifest = JSON.parse(document.getElementById(MANIFEST_ID)?.textContent ?? "");
const shelf = new Shelf(manifest.files);
supplyWorkers(siteSupplies(manifest, shelf));
Object.assign(serverSettings, serveWithinPage(manifest, shelf));

async function start(): Promise<void> {
  const { hash, search } = location;
  if (!search && !holdsNotebook(hash)) history.replaceState(null, "", pageUrl(manifest.start ?? ""));
  const { desk } = await import("../../../renderers/explorer/main.js");
  document.querySelector("aside")?.append(siteTools(desk, shelf));

  const followLink = async (fragment: string): Promise<void> => {
    if (!holdsNotebook(fragment)) return;
    try {
      await desk.open(await importLink(shelf, fragment), "replaceState");
      toast("This notebook came in a link. None of it runs until you run it.");
    } catch (error) {
      toast(`That did not work: ${explain(error)}.`);
    }
  };
  addEventListener("hashchange", ({ newURL }) => followLink(new URL(newURL).hash));
  // Here the kernel ends with the page.
  addEventListener("beforeunload", (event) => {
    if (desk.notebooks.some(({ queue }) => queue.progress)) event.preventDefault();
  });
  await followLink(hash);
}

// A page from disk may not fetch the files beside it.
if (location.protocol === "file:") document.body.append(element("p", "", FROM_DISK));
else start();
