/** The CodeMirror editor of a cell. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { lanebookLanguage } from "../highlight/language.js";
import { cellData } from "../highlight/stream-parser.js";
import type { Cell } from "../notebook/format.js";
import { type IdleKernel, kernelAssistance } from "./editor-assist.js";

interface EditorEvents {
  readonly kernel: IdleKernel;
  readonly onEdit: (text: string) => void;
  /** The cursor was moved past the first or the last line. */
  readonly onLeave: (direction: -1 | 1) => void;
}

const colours = HighlightStyle.define([
  { tag: tags.keyword, class: "tok-keyword" },
  { tag: tags.typeName, class: "tok-type" },
  { tag: [tags.variableName, tags.link, tags.url], class: "tok-value" },
  { tag: [tags.labelName, tags.atom, tags.meta, tags.definition(tags.variableName)], class: "tok-symbol" },
  { tag: tags.number, class: "tok-number" },
  { tag: [tags.string, tags.monospace], class: "tok-string" },
  { tag: [tags.comment, tags.processingInstruction], class: "tok-comment" },
  { tag: [tags.heading, tags.strong], class: "tok-strong" },
]);

const theme = EditorView.theme({
  "&": { maxHeight: "78vh", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.5", borderRadius: "6px" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--lb-ink) !important" },
  ".cm-line": { padding: "0 12px" },
  ".cm-gutters": { border: "none", background: "var(--lb-panel)", color: "var(--lb-comment)", fontSize: "11px" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "30px", padding: "0 0 0 6px", lineHeight: "19.5px", opacity: "0.7" },
  ".cm-placeholder": { color: "var(--lb-comment)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--lb-blueTint)", outline: "1px solid var(--lb-border)" },
  ".cm-lintRange": { backgroundImage: "none !important", textDecoration: "underline wavy var(--lb-orange)" },
  ".cm-lintRange-error": { backgroundColor: "var(--lb-orangeTint)" },
  ".cm-lintRange-info": { textDecoration: "underline dotted var(--lb-muted)" },
  ".cm-tooltip": {
    color: "var(--lb-ink)",
    background: "var(--lb-card)",
    border: "1px solid var(--lb-border)",
    borderRadius: "6px",
    boxShadow: "var(--shadow)",
    overflow: "hidden",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "2px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { color: "inherit", background: "var(--lb-blueTint)" },
  ".cm-diagnostic": { maxWidth: "640px", borderLeftColor: "var(--lb-orange)" },
});

function leaveAtEdge(direction: -1 | 1, { onLeave }: EditorEvents) {
  return (editor: EditorView): boolean => {
    const { selection, doc } = editor.state;
    const isAtEdge = selection.main.empty && selection.main.head === (direction < 0 ? 0 : doc.length);
    if (isAtEdge) onLeave(direction);
    return isAtEdge;
  };
}

function languageSupport({ cell_type }: Cell, { kernel }: EditorEvents): Extension {
  if (cell_type === "markdown") return [markdownLanguage, EditorView.lineWrapping, placeholder("Markdown")];
  if (cell_type !== "code") return [];
  const hint = placeholder("MLIR, LLVM IR, %%c, or a command such as %help");
  return [
    lanebookLanguage,
    EditorState.languageData.of(cellData),
    lineNumbers(),
    bracketMatching(),
    hint,
    kernelAssistance(kernel),
  ];
}

/** What the editors of cells and of files share. */
export const editorBasics: Extension = [
  theme,
  syntaxHighlighting(colours),
  history(),
  tooltips({ position: "fixed" }),
  keymap.of([...defaultKeymap, ...historyKeymap]),
];

export function createEditor(cell: Cell, parent: HTMLElement, events: EditorEvents): EditorView {
  return new EditorView({
    doc: cell.source,
    parent,
    extensions: [
      languageSupport(cell, events),
      keymap.of([
        { key: "ArrowUp", run: leaveAtEdge(-1, events) },
        { key: "ArrowDown", run: leaveAtEdge(1, events) },
      ]),
      editorBasics,
      EditorView.contentAttributes.of({ "aria-label": `${cell.cell_type} cell` }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && events.onEdit(state.doc.toString())),
    ],
  });
}
