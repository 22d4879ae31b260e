/** Jupyter's keys. Letters act only while a cell itself has the focus, not its editor or one of its outputs. */
import { listenForOutputKeys } from "../interact/output-keys.js";
import { type Action, actions } from "./actions.js";
import { showDialog } from "./dialogs.js";
import { element } from "./dom.js";
import type { OpenNotebook } from "./open-notebook.js";

const SEQUENCE_MS = 1000;
const WORKS_EVERYWHERE = /^(?:(?:Shift|Ctrl|Alt)-Enter|Ctrl-S|Ctrl-Shift-(?:Minus|Up|Down)|Escape)$/;
const KEY_NAMES: Record<string, string> = { ArrowUp: "Up", ArrowDown: "Down", "-": "Minus", _: "Minus" };

const allActions: readonly Action[] = Object.values(actions);
const actionsByKey = new Map(allActions.flatMap((action) => (action.keys ?? []).map((key) => [key, action] as const)));

function keyName({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("-");
}

/** These have their own use for Escape and Enter. */
function isTaken(key: string, target: Element): boolean {
  if (document.querySelector("dialog[open], :popover-open")) return true;
  if (key === "Escape" && document.querySelector(".cm-tooltip-autocomplete")) return true;
  return key !== "Ctrl-S" && (target.matches("input") || (key === "Escape" && target.closest(".lb-view") !== null));
}

export function showKeys(): void {
  const otherKeys = [
    { label: "Go to the next or previous output", keys: ["O", "Shift-O"] },
    { label: "Complete, or indent", keys: ["Tab"] },
    { label: "Explain what is at the cursor", keys: ["Shift-Tab"] },
    { label: "In a source file, the next or previous loop", keys: ["F8", "Shift-F8"] },
    { label: "There, explain the loop, or open it in a notebook", keys: ["Ctrl-Enter", "Alt-Enter"] },
  ];
  const rows = [...allActions, ...otherKeys].flatMap(({ label, keys }) =>
    keys ? element("div", "", element("span", "", label), ...keys.map((key) => element("kbd", "", key))) : [],
  );
  showDialog("Keys", element("div", "key-list", ...rows));
}

export function listenForKeys(current: () => OpenNotebook | undefined): void {
  let previous = { key: "", time: 0 };
  const onKey = (event: KeyboardEvent): void => {
    const notebook = current();
    const target = event.target as Element;
    const key = keyName(event);
    if (!notebook || event.isComposing || isTaken(key, target)) return;
    if (!target.matches(".cell, body") && !WORKS_EVERYWHERE.test(key)) return;
    const isSecond = !event.repeat && event.timeStamp - previous.time < SEQUENCE_MS;
    const action = (isSecond && actionsByKey.get(`${previous.key} ${key}`)) || actionsByKey.get(key);
    previous = { key: action ? "" : key, time: event.timeStamp };
    if (!action && key !== "H") return;
    event.preventDefault();
    event.stopPropagation();
    if (action) action.run(notebook);
    else showKeys();
  };
  // Before the editor, which would take Shift-Enter for a new line.
  document.addEventListener("keydown", onKey, { capture: true });
  listenForOutputKeys({ cell: ".cell", output: ".output" });
}
