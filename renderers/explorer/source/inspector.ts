/** All that a source file's pane says about its loops: the margin, a line of status, and a panel with one loop's reasons or the compiler's messages. */
import { forEachDiagnostic } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import { counted } from "../../format.js";
import { renderPayload } from "../../mount.js";
import type { Output } from "../../notebook/format.js";
import { outputHtml } from "../../notebook/markup.js";
import { nameOf } from "../../notebook/paths.js";
import { explain } from "../connection.js";
import { confirmThat, toast } from "../dialogs.js";
import { button, element, iconButton } from "../dom.js";
import { allMarks, showMarks } from "../editor-assist.js";
import { Compilation, type Compiled } from "./compilation.js";
import { goTo } from "./editor.js";
import { type Open, openLoopNotebook } from "./loop-notebook.js";
import { type Loops, placedLoops, setVerdicts, type Version, verdictMargin, verdicts, versionOf } from "./margin.js";
import type { Project } from "./project.js";

/** What the user has consented to, for as long as the page lives. */
const acceptedFlags = new Set<string>();

export interface InspectorHost {
  readonly editor: () => EditorView;
  readonly path: () => string;
  /** What is on disk, as far as the page knows. Undefined while a save is due, or someone else has changed the file. */
  readonly saved: () => Version | undefined;
  readonly watch: () => Promise<void>;
  readonly open: Open;
}

function byLine(loops: Loops): Loops[] {
  const lines = new Map<number, Loops>();
  for (const loop of loops) lines.set(loop.at.line, [...(lines.get(loop.at.line) ?? []), loop]);
  return [...lines.values()];
}

function drawOutput(output: Output): HTMLElement {
  const box = element("div", "output");
  const isLive = Object.entries(output.data ?? {}).some(([type, payload]) => renderPayload(type, payload, box));
  if (!isLive) box.innerHTML = outputHtml(output);
  return box;
}

export class Inspector {
  readonly panel = element("section", "loop-panel");
  readonly statusBar = element("footer", "source-status");
  readonly extension: Extension;
  private readonly status = element("span");
  private readonly offers = element("span", "offers");
  private compilation: Compilation | undefined;
  private compiled: Compiled | undefined;
  private isCompiling = false;
  private failure: string | undefined;
  private explained: Loops | undefined;

  constructor(private readonly host: InspectorHost) {
    const keys = {
      F8: () => this.step(1),
      "Shift-F8": () => this.step(-1),
      "Mod-Enter": () => this.atCursor((loops) => this.explain(loops).then(() => this.panel.focus())),
      "Alt-Enter": () => this.atCursor((loops) => this.openInNotebook(loops)),
      Escape: () => this.closePanel(),
    };
    this.extension = [
      verdictMargin({ onExplain: (loops) => this.explain(loops), onOpen: (loops) => this.openInNotebook(loops) }),
      keymap.of(Object.entries(keys).map(([key, run]) => ({ key, run }))),
    ];
    this.status.role = "status";
    this.statusBar.append(
      this.status,
      this.offers,
      iconButton("up", "Previous loop or error (Shift-F8)", () => this.step(-1)),
      iconButton("down", "Next loop or error (F8)", () => this.step(1)),
    );
    Object.assign(this.panel, { hidden: true, tabIndex: 0, ariaLabel: "Details" });
    this.panel.addEventListener("keydown", ({ key, defaultPrevented }) => {
      if (key === "Escape" && !defaultPrevented) this.host.editor().focus();
    });
  }

  /** Whether the verdicts are about another text than the editor's, or may be. */
  get isStale(): boolean {
    const { state } = this.host.editor();
    return this.isCompiling || !this.isAboutSaved || !state.field(verdicts).doc.eq(state.doc);
  }

  async compile(): Promise<void> {
    this.stop();
    const doc = this.host.saved()?.doc;
    if (!doc) return;
    const compilation = new Compilation(this.host.path(), acceptedFlags);
    Object.assign(this, { compilation, isCompiling: true, failure: undefined });
    this.showStatus();
    const outcome = await compilation.result.catch(explain);
    // The kernel has read the file itself, and someone may have changed it first.
    await this.host.watch();
    if (compilation !== this.compilation) return;
    this.isCompiling = false;
    const saved = this.host.saved();
    if (typeof outcome === "string") this.failure = outcome;
    else if (saved?.doc === doc) this.take(outcome, saved);
    this.showStatus();
  }

  stop(): void {
    // A kernel that cannot be reached is not running for this page.
    this.compilation?.end().catch(() => undefined);
    this.compilation = undefined;
    this.isCompiling = false;
  }

  clear(): void {
    const editor = this.host.editor();
    this.compiled = undefined;
    editor.dispatch({ effects: setVerdicts.of({ ...versionOf(editor.state.doc), lines: [] }) });
    showMarks(editor, []);
    this.closePanel();
  }

  showStatus(): void {
    const isStale = this.compiled !== undefined && this.isStale;
    this.host.editor().dom.parentElement?.classList.toggle("stale", isStale);
    this.panel.classList.toggle("stale", isStale);
    const text = this.describe(isStale);
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  private get isAboutSaved(): boolean {
    return !this.failure && this.host.saved()?.doc.eq(this.host.editor().state.field(verdicts).doc) === true;
  }

  private describe(isStale: boolean): string {
    if (this.isCompiling) return "Compiling…";
    if (this.failure) return `No verdicts: ${this.failure}`;
    if (!this.compiled || isStale) return "The verdicts are stale until the text is saved";
    const { loops, hasFailed, project } = this.compiled;
    const own = this.host.editor().state.field(verdicts).lines.flat();
    const count = `${own.filter(({ vectorized }) => vectorized).length} of ${counted(own.length, "loop")} vectorized`;
    const parts = [hasFailed ? "It does not compile" : own.length > 0 ? count : "No loops"];
    if (loops.length > own.length) parts.push(`${counted(loops.length - own.length, "loop")} in other files`);
    if (project) parts.push(`flags from ${project.path}`);
    return parts.join(" · ");
  }

  private take(compiled: Compiled, saved: Version): void {
    const { loops, messages, hasFailed, doubted } = compiled;
    const editor = this.host.editor();
    const name = nameOf(this.host.path());
    const lines = byLine(loops.filter(({ at }) => at.source === name && at.line > 0));
    const wasExplained = this.explained && placedLoops(editor.state).find(({ loops }) => loops === this.explained);
    this.compiled = compiled;
    editor.dispatch({ effects: setVerdicts.of({ ...saved, lines }) });
    showMarks(
      editor,
      allMarks(messages).filter(({ source }) => source === name),
      saved,
    );

    const showMessages = () => this.showPanel(undefined, ...messages.map(drawOutput));
    this.offers.replaceChildren();
    if (doubted) this.offers.append(button(`Use the flags of ${doubted.path}…`, () => this.askToUse(doubted)));
    if (messages.length > 0) this.offers.append(button(hasFailed ? "Errors" : "Warnings", showMessages));
    const successor = placedLoops(editor.state).find(({ position }) => position === wasExplained?.position);
    if (hasFailed) showMessages();
    else if (successor) this.explain(successor.loops);
    else this.closePanel();
  }

  private async askToUse({ path, doubtfulFlags }: Project): Promise<void> {
    const listed = doubtfulFlags.slice(0, 8).join(" ") + (doubtfulFlags.length > 8 ? " and more" : "");
    const risk = `It has ${listed}. A flag can make the compiler run a program, so use them only if you trust the project.`;
    if (!(await confirmThat(`Use the flags of ${path}?`, risk, "Use them"))) return;
    for (const flag of doubtfulFlags) acceptedFlags.add(flag);
    await this.compile();
  }

  private step(direction: -1 | 1): boolean {
    const editor = this.host.editor();
    const stops: { position: number; loops?: Loops }[] = placedLoops(editor.state);
    forEachDiagnostic(editor.state, (_, position) => stops.push({ position }));
    stops.sort((a, b) => direction * (a.position - b.position));
    const stop =
      stops.find(({ position }) => direction * (position - editor.state.selection.main.head) > 0) ?? stops.at(0);
    if (!stop) return true;
    if (stop.loops) this.explain(stop.loops);
    else this.showPanel(undefined, ...(this.compiled?.messages ?? []).map(drawOutput));
    goTo(editor, stop.position);
    return true;
  }

  /** The loop that starts on the cursor's line, or else the nearest above it. */
  private atCursor(action: (loops: Loops) => unknown): boolean {
    const { state } = this.host.editor();
    const { to } = state.doc.lineAt(state.selection.main.head);
    const found = placedLoops(state).findLast(({ position }) => position <= to);
    if (found) action(found.loops);
    return true;
  }

  private async explain(loops: Loops): Promise<void> {
    const waiting = element("p", "muted", `Line ${loops[0].at.line}: ${loops[0].summary}…`);
    this.showPanel(loops, waiting);
    // Otherwise the loop is explained when its new verdict comes.
    if (this.isCompiling || !this.compilation) return;
    const shown = await this.compilation.explain(loops).then(
      (outputs) => outputs.map(drawOutput),
      (error) => [element("p", "muted", `There is no explanation: ${explain(error)}`)],
    );
    waiting.replaceWith(...shown);
  }

  private async openInNotebook(loops: Loops): Promise<void> {
    if (!this.compiled || !this.isAboutSaved) return toast("This verdict is about an earlier version of the file.");
    await openLoopNotebook(this.host.path(), this.compiled, loops, this.host.open);
  }

  private showPanel(loops: Loops | undefined, ...content: HTMLElement[]): void {
    const controls = element("header", "", element("span", "stale-note", "Stale"));
    if (loops) controls.append(button("Open in a notebook", () => this.openInNotebook(loops)));
    controls.append(button("Close", () => this.closePanel() && this.host.editor().focus()));
    this.explained = loops;
    this.panel.hidden = false;
    this.panel.replaceChildren(element("div", "", ...content), controls);
  }

  /** Says whether it was open. */
  private closePanel(): boolean {
    const wasOpen = !this.panel.hidden;
    this.panel.hidden = true;
    this.explained = undefined;
    return wasOpen;
  }
}
