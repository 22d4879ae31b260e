/** Shares the keyboard between JupyterLab and the outputs of a cell. */
import { isChord } from "../interact/controls.js";
import { listenForOutputKeys } from "../interact/output-keys.js";

/** The cells of other kernels keep their keys. */
const parts = { cell: ".jp-Cell:has(.lb-view)", output: ".jp-OutputArea-output" };

/** In an output, JupyterLab gets only chords, such as those that run and save. It would take letters for commands on the cell. */
function passChords(event: KeyboardEvent): void {
  const target = event.target as Element;
  const cell = target.closest<HTMLElement>(parts.cell);
  const isOurs = target.closest(".lb-view") ?? (cell && target.closest(parts.output));
  if (!isOurs) return;
  const isForLab = isChord(event) && !target.matches("input");
  // On the target itself, since a shortcut for `:focus` matches there.
  target.toggleAttribute("data-lm-suppress-shortcuts", !isForLab);
  // A run replaces the output, and the focus would go with it.
  if (isForLab && event.key === "Enter") cell?.focus({ preventScroll: true });
}

export function shareKeys(): void {
  addEventListener("keydown", passChords, { capture: true });
  listenForOutputKeys(parts);
}
