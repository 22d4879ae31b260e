/** Shows verdicts in an editor: a sign in the margin, and the summary at the end of the line. They follow their lines through edits. */
import {
  type ChangeDesc,
  ChangeSet,
  type EditorState,
  type Extension,
  RangeSet,
  StateEffect,
  StateField,
  type Text,
} from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter, WidgetType } from "@codemirror/view";
import type { LoopReport } from "../../payloads/text.js";
import { signOf } from "../../verdicts.js";
import { button, element, iconButton } from "../dom.js";

/** An earlier text of the editor, and the way from there to the present one. */
export interface Version {
  readonly doc: Text;
  readonly since: ChangeDesc;
}

export function versionOf(doc: Text): Version {
  return { doc, since: ChangeSet.empty(doc.length).desc };
}

/** A line that was deleted has lost its place, and gets it back when undo restores the text. */
export function afterChanges({ doc, since }: Version, changes: ChangeDesc, present: Text): Version {
  return doc.eq(present) ? versionOf(doc) : { doc, since: since.composeDesc(changes) };
}

/** The loops that start on one line. */
export type Loops = readonly LoopReport[];

interface Verdicts extends Version {
  readonly lines: readonly Loops[];
}

interface MarginEvents {
  readonly onExplain: (loops: Loops) => void;
  readonly onOpen: (loops: Loops) => void;
}

export const setVerdicts = StateEffect.define<Verdicts>();

export const verdicts = StateField.define<Verdicts>({
  create: ({ doc }) => ({ ...versionOf(doc), lines: [] }),
  update(value, { effects, changes, newDoc }) {
    for (const effect of effects) if (effect.is(setVerdicts)) return effect.value;
    return changes.empty ? value : { ...value, ...afterChanges(value, changes.desc, newDoc) };
  },
});

/** Where each loop starts now, from the first to the last. */
export function placedLoops(state: EditorState): { position: number; loops: Loops }[] {
  const { doc, since, lines } = state.field(verdicts);
  const placed = lines.map((loops) => {
    const { from, text } = doc.line(Math.min(loops[0].at.line, doc.lines));
    return { position: since.mapPos(from + Math.max(0, text.search(/\S/)), 1), loops };
  });
  return placed.sort((a, b) => a.position - b.position);
}

function summaryOf(loops: Loops): string {
  const summaries = [...new Set(loops.map(({ summary }) => summary))];
  if (summaries.length === 1) return summaries[0];
  return `${loops.filter(({ vectorized }) => vectorized).length} of ${loops.length} loops on this line are vectorized`;
}

class Sign extends GutterMarker {
  constructor(
    private readonly loops: Loops,
    private readonly events: MarginEvents,
  ) {
    super();
  }

  override eq(other: Sign): boolean {
    return other.loops === this.loops;
  }

  override toDOM(): HTMLElement {
    const { loops, events } = this;
    const sign = button("", () => events.onExplain(loops), "quiet sign");
    sign.title = summaryOf(loops);
    for (const [text, role] of new Map(loops.map(signOf))) {
      sign.appendChild(element("b", "", text)).style.color = `var(--lb-${role})`;
    }
    const controls = [iconButton("book", "Open this loop in a notebook", () => events.onOpen(loops)), sign];
    // Keys reach a loop through the editor, and Tab would have to pass every one of these.
    for (const control of controls) control.tabIndex = -1;
    return element("span", "verdict", ...controls);
  }
}

class Summary extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  override eq(other: Summary): boolean {
    return other.text === this.text;
  }

  override ignoreEvent(): boolean {
    return false;
  }

  toDOM(): HTMLElement {
    return element("span", "verdict-summary", this.text);
  }
}

export function verdictMargin(events: MarginEvents): Extension {
  const signs = ({ state }: EditorView) =>
    RangeSet.of(
      placedLoops(state).map(({ position, loops }) => new Sign(loops, events).range(state.doc.lineAt(position).from)),
    );
  const summaries = (state: EditorState) =>
    Decoration.set(
      placedLoops(state).map(({ position, loops }) =>
        Decoration.widget({ widget: new Summary(summaryOf(loops)), side: 1 }).range(state.doc.lineAt(position).to),
      ),
    );
  return [
    verdicts,
    gutter({ class: "verdicts", markers: signs }),
    EditorView.decorations.compute([verdicts], summaries),
  ];
}
