/** What the kernel adds to an editor: completion, help, and the places of errors. */
import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  startCompletion,
} from "@codemirror/autocomplete";
import { indentLess, indentMore } from "@codemirror/commands";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import {
  type ChangeDesc,
  type EditorState,
  type Extension,
  StateEffect,
  StateField,
  type Text,
} from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, showTooltip, type Tooltip } from "@codemirror/view";
import type { Kernel } from "@jupyterlab/services";
import { errorText } from "../notebook/execution.js";
import type { Output } from "../notebook/format.js";
import { element } from "./dom.js";

/** Gives the kernel only while it is free to answer. */
export type IdleKernel = () => Kernel.IKernelConnection | undefined;

export interface Mark {
  /** The name of a file, or of a cell. */
  readonly source: string;
  readonly line: number;
  readonly column: number;
  readonly severity: Diagnostic["severity"];
  readonly message: string;
}

const LOCATED = /^(.+?):(\d+):(\d+): (error|warning|note): (.*)/gm;

export function allMarks(outputs: readonly Output[]): Mark[] {
  const texts = outputs.map((output) => {
    if (output.output_type === "error") return errorText(output);
    return output.name === "stderr" ? output.text : "";
  });
  return Array.from(texts.join("\n").matchAll(LOCATED), ([, source, line, column, kind, message]) => ({
    source,
    line: Number(line),
    column: Number(column),
    severity: kind === "note" ? "info" : (kind as Mark["severity"]),
    message,
  }));
}

/** Those in cells, each with the execution count of its cell. */
export function findMarks(outputs: readonly Output[]): (Mark & { readonly count: number })[] {
  return allMarks(outputs).flatMap((mark) => {
    const count = /^In\[(\d+)\]$/.exec(mark.source)?.[1];
    return count === undefined ? [] : { ...mark, count: Number(count) };
  });
}

/** Underlines the token that starts at each mark. They are about `doc`, which `since` has made the editor's text. */
export function showMarks(
  editor: EditorView,
  marks: readonly Mark[],
  { doc, since }: { doc: Text; since?: ChangeDesc } = editor.state,
): void {
  const diagnostics = marks.map(({ line, column, severity, message }) => {
    const { from: lineStart, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    const offset = Math.max(0, Math.min(column - 1, text.length - 1));
    const length = /^(?:[%@^#!]?[\w.$-]+|.)/u.exec(text.slice(offset))?.[0].length ?? 0;
    const [from, to] = [lineStart + offset, lineStart + offset + length].map((end) => since?.mapPos(end) ?? end);
    return { from, to, severity, message };
  });
  editor.dispatch(setDiagnostics(editor.state, diagnostics));
}

/** The protocol counts code points. */
function codeAndCursor({ doc }: EditorState, position: number): { code: string; cursor_pos: number } {
  return { code: doc.toString(), cursor_pos: Array.from(doc.sliceString(0, position)).length };
}

async function complete(kernel: IdleKernel, { state, pos }: CompletionContext): Promise<CompletionResult | null> {
  const request = codeAndCursor(state, pos);
  const content = (await kernel()?.requestComplete(request))?.content;
  if (content?.status !== "ok") return null;
  const from = Array.from(request.code).slice(0, content.cursor_start).join("").length;
  return { from, options: content.matches.map((label) => ({ label })), validFor: /^[\w.$@%-]+$/ };
}

async function helpAt(kernel: IdleKernel, state: EditorState, pos: number): Promise<Tooltip | null> {
  const content = (await kernel()?.requestInspect({ ...codeAndCursor(state, pos), detail_level: 0 }))?.content;
  if (content?.status !== "ok" || !content.found) return null;
  return { pos, create: () => ({ dom: element("pre", "help", String(content.data["text/plain"])) }) };
}

const pinHelp = StateEffect.define<Tooltip | null>();

/** Help that was asked for by key stays until the cursor moves or leaves. */
const pinnedHelp = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { effects, docChanged, selection }) {
    for (const effect of effects) if (effect.is(pinHelp)) return effect.value;
    return docChanged || selection ? null : tooltip;
  },
  provide: (field) => showTooltip.from(field),
});

function followsText({ state }: EditorView): boolean {
  const { head, empty } = state.selection.main;
  return empty && state.sliceDoc(state.doc.lineAt(head).from, head).trim() !== "";
}

export function kernelAssistance(kernel: IdleKernel): Extension {
  const explainOrDedent = (editor: EditorView): boolean => {
    if (!followsText(editor)) return indentLess(editor);
    const { state } = editor;
    helpAt(kernel, state, state.selection.main.head).then((tooltip) => {
      if (editor.state.doc === state.doc) editor.dispatch({ effects: pinHelp.of(tooltip) });
    });
    return true;
  };
  const completeOrIndent = (editor: EditorView): boolean =>
    acceptCompletion(editor) || (followsText(editor) ? startCompletion(editor) : indentMore(editor));
  return [
    autocompletion({ override: [(context) => complete(kernel, context)], activateOnTyping: false, icons: false }),
    hoverTooltip(({ state }, position) => helpAt(kernel, state, position), { hoverTime: 500 }),
    pinnedHelp,
    EditorView.focusChangeEffect.of((_, isFocused) => (isFocused ? null : pinHelp.of(null))),
    keymap.of([{ key: "Tab", run: completeOrIndent, shift: explainOrDedent }]),
  ];
}
