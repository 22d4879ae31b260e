/** What the sidebar of a site has beyond the explorer's. */
import { explain } from "../../../renderers/explorer/connection.js";
import type { Desk } from "../../../renderers/explorer/desk.js";
import { showDialog, toast } from "../../../renderers/explorer/dialogs.js";
import { button, element } from "../../../renderers/explorer/dom.js";
import type { OpenNotebook } from "../../../renderers/explorer/open-notebook.js";
import { folderOf, nameOf } from "../../../renderers/notebook/paths.js";
import { fragmentOf } from "./link.js";
import type { Shelf } from "./shelf.js";
import { importFile } from "./visitors.js";

const styles = `
.site-tools { display: flex; flex-wrap: wrap; gap: 4px; margin-top: auto; padding: 8px 12px; font-size: 12px; }
.site-tools .control { flex: 1; justify-content: center; padding: 0 6px; }
.kernels:not([hidden]) + .site-tools { margin-top: 0; }
.site-tools p { margin: 4px 0 0; color: var(--lb-muted); font-size: 11px; }
`;

function withNotebook(desk: Desk, action: (notebook: OpenNotebook) => unknown): () => unknown {
  return () => (desk.current ? action(desk.current) : toast("Open a notebook first."));
}

async function showLink(notebook: OpenNotebook): Promise<void> {
  const field = element("input");
  field.value =
    location.origin + location.pathname + (await fragmentOf(nameOf(notebook.file.path), notebook.content()));
  field.readOnly = true;
  field.ariaLabel = "Link";
  const closed = showDialog("A link that holds this notebook's text", field, navigator.clipboard && "Copy");
  field.select();
  if (await closed) await navigator.clipboard.writeText(field.value);
}

export function siteTools(desk: Desk, shelf: Shelf): HTMLElement {
  const chooser = Object.assign(element("input"), { type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", async () => {
    const files = [...(chooser.files ?? [])];
    chooser.value = "";
    const folder = folderOf(desk.path);
    for (const file of files) {
      const path = await importFile(shelf, folder, file).catch((error) => toast(`Not imported: ${explain(error)}.`));
      if (path) await (path.endsWith(".ipynb") ? desk.open(path) : desk.files.show());
    }
  });
  const tools = [
    button("Import", () => chooser.click()),
    button(
      "Download",
      withNotebook(desk, (notebook) => notebook.exportNotebook()),
    ),
    button("Link", withNotebook(desk, showLink)),
  ];
  const note =
    "Cells run in this browser, and your changes stay in it. Deleting your copy of a notebook brings back the site's.";
  return element("footer", "site-tools", element("style", "", styles), chooser, ...tools, element("p", "", note));
}
