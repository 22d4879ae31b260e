/** The CodeMirror editor of a file, and its search field. */
import { indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { languageOfFile } from "../../highlight/language.js";
import { nameOf } from "../../notebook/paths.js";
import { element } from "../dom.js";
import { editorBasics } from "../editor.js";
import { byteOfStray, STRAY } from "./bytes.js";
import type { StoredSource } from "./file.js";

function drawSpecial(code: number, description: string | null, placeholder: string): HTMLElement {
  const isStray = STRAY.test(String.fromCodePoint(code));
  const text = isStray ? `\\x${byteOfStray(code).toString(16).padStart(2, "0")}` : placeholder;
  const mark = element("span", "stray", text.replace("\\x0d", "\\r"));
  mark.title = isStray ? "This byte is saved as it is" : (description ?? `U+${code.toString(16)}`);
  return mark;
}

/** What depends on the file, and so may change when it is read again. */
export function fileSettings({ path, text, fault }: StoredSource): Extension {
  return [
    languageOfFile(path),
    indentUnit.of(/^\t/m.test(text) ? "\t" : "  "),
    EditorState.readOnly.of(fault !== undefined),
    EditorView.contentAttributes.of({ "aria-label": nameOf(path) }),
  ];
}

export function createSourceEditor(text: string, parent: HTMLElement, extensions: Extension): EditorView {
  return new EditorView({
    doc: text,
    parent,
    extensions: [
      lineNumbers(),
      extensions,
      editorBasics,
      keymap.of([indentWithTab]),
      bracketMatching(),
      // The browser's own selection is not shown while the search field has the focus.
      drawSelection(),
      highlightActiveLine(),
      highlightSpecialChars({ addSpecialChars: STRAY, render: drawSpecial }),
    ],
  });
}

export function goTo(editor: EditorView, anchor: number, head = anchor): void {
  editor.dispatch({ selection: { anchor, head }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
}

/** The browser's search would find only the lines near the screen. */
export function searchField(editor: EditorView): HTMLInputElement {
  const field = element("input", "search");
  field.placeholder = field.ariaLabel = "Find, or :line";
  const find = (step: -1 | 0 | 1): boolean => {
    const { doc, selection } = editor.state;
    const [text, wanted] = [doc.toString(), field.value];
    if (/^:\d+$/.test(wanted)) {
      goTo(editor, doc.line(Math.max(1, Math.min(Number(wanted.slice(1)), doc.lines))).from);
      return true;
    }
    const from = selection.main.from + step;
    const [next, wrapped] =
      step < 0
        ? [from < 0 ? -1 : text.lastIndexOf(wanted, from), text.lastIndexOf(wanted)]
        : [text.indexOf(wanted, from), text.indexOf(wanted)];
    const found = next < 0 ? wrapped : next;
    if (found >= 0) goTo(editor, found, found + wanted.length);
    return found >= 0;
  };
  field.addEventListener("input", () => field.classList.toggle("fruitless", !find(0)));
  field.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key === "Enter") find(shiftKey ? -1 : 1);
    if (key === "Escape") editor.focus();
  });
  return field;
}
