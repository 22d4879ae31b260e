/** The explorer's entry point: the frame of the page, and what it listens to. */

import { folderOf, joinPath } from "../notebook/paths.js";
import { notebookStyles } from "../notebook/styles.js";
import { explain } from "./connection.js";
import { Desk } from "./desk.js";
import { toast } from "./dialogs.js";
import { element, iconButton } from "./dom.js";
import { listenForKeys, showKeys } from "./keys.js";
import { listenForPrinting, printoutStyles } from "./printout.js";
import { sourceStyles } from "./source/styles.js";
import { pageStyles } from "./styles.js";

const WATCH_MS = 5000;
const THEME_KEY = "lanebook-theme";

const narrowWindow = matchMedia("(max-width: 800px)");
const root = document.documentElement;
export const desk = new Desk(decodeURIComponent(root.dataset.place ?? ""));

/** Switching back to the system's theme follows the system again. */
function switchTheme(): void {
  const [system, other] = matchMedia("(prefers-color-scheme: dark)").matches ? ["dark", "light"] : ["light", "dark"];
  root.style.colorScheme = (root.style.colorScheme || system) === system ? other : "";
  localStorage.setItem(THEME_KEY, root.style.colorScheme);
}

function openFromUrl(): Promise<void> {
  return desk.open(joinPath("", new URLSearchParams(location.search).get("path") ?? ""), "replaceState");
}

/** A link to a section or to a file beside the notebook stays on this page. */
function followLink(event: MouseEvent): void {
  const href = (event.target as Element).closest(".prose a")?.getAttribute("href");
  if (!href || /^(?:[a-z][\w+.-]*:|\/\/)/i.test(href)) return;
  event.preventDefault();
  const [path, section] = href.split("#").map(decodeURIComponent);
  if (path) desk.open(joinPath(folderOf(desk.path), path));
  else if (section) desk.current?.cells.element.querySelector(`#${CSS.escape(section)}`)?.scrollIntoView();
}

function saveAll(): void {
  for (const { file } of desk.notebooks) file.save();
}

function watchDisk(): void {
  if (document.hidden) return;
  if (desk.current) desk.watchNotebook(desk.current);
  desk.sources.at(desk.path)?.watch();
  desk.watchServer();
  // The kernel's status says when the server is away.
  desk.files.show().catch(() => undefined);
}

const brand = element("header", "brand", element("b", "", "Lanebook"));
brand.append(iconButton("keys", "Keys", showKeys), iconButton("theme", "Switch the theme", switchTheme));
const sidebarSwitch = iconButton("sidebar", "Show or hide the files", () => document.body.classList.toggle("wide"));
sidebarSwitch.classList.add("sidebar-switch");

root.style.colorScheme = localStorage.getItem(THEME_KEY) ?? "";
document.head.append(element("style", "", notebookStyles, pageStyles, sourceStyles, printoutStyles));
document.body.classList.toggle("wide", narrowWindow.matches);
document.body.append(
  sidebarSwitch,
  element("aside", "", brand, desk.files.element, desk.kernels.element),
  desk.element,
  desk.alerts.element,
);

listenForKeys(() => desk.current);
desk.element.addEventListener("click", followLink);
narrowWindow.addEventListener("change", ({ matches }) => document.body.classList.toggle("wide", matches));
listenForPrinting(desk);
addEventListener("popstate", openFromUrl);
addEventListener("focus", watchDisk);
addEventListener("blur", saveAll);
addEventListener("unhandledrejection", ({ reason }) => toast(`That did not work: ${explain(reason)}`));
addEventListener("beforeunload", (event) => {
  saveAll();
  if (desk.notebooks.some(({ file, queue }) => file.isDirty || queue.hasUnsent)) event.preventDefault();
  if (desk.sources.all.some(({ isUnsaved }) => isUnsaved)) event.preventDefault();
});
setInterval(watchDisk, WATCH_MS);
openFromUrl();
