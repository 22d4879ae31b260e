/** A loop's hints as a tree: each followup is a node below the hints that name it. */
import { wrap } from "../../renderers/metrics.js";
import type { GraphRow } from "../../renderers/payloads/graph.js";
import type { MimeBundle } from "../../renderers/payloads/mime.js";
import { DROPPED_HINT } from "../../src/dialects/loop-attributes.js";
import type { Hint } from "../../src/ir/attributes.js";
import type { HintFate, LoopVerdict } from "../../src/passes/remarks.js";
import { graphView } from "./graph.js";
import { Graph } from "./layout/graph.js";
import { summarize } from "./loops.js";
import { SourceLines } from "./source.js";

const REASON_COLUMNS = 56;
const FATE_NOTES = { applied: "✓ applied", refused: "✗ refused", superseded: "- superseded" } as const;
const WORST_FIRST = ["refused", "applied", "superseded"] as const;

function hintRows({ name, value }: Hint, fate: HintFate | undefined, source: number | undefined): GraphRow[] {
  const row = { text: value === undefined ? name : `${name} ${value}`, note: fate && FATE_NOTES[fate.fate], source };
  const reason = fate?.reason ? wrap(fate.reason, REASON_COLUMNS, 8) : [];
  return [row, ...reason.map((text) => ({ text: `  // ${text.trimStart()}`, source }))];
}

/** The transforms that the hints ask for. Properties such as `mustprogress` have no family, and a ban asks for none. */
function titleOf(hints: readonly Hint[]): string {
  const ofTransforms = hints.filter(({ name }) => name.includes("."));
  const requests = ofTransforms.filter(({ name }) => !name.endsWith(".disable"));
  const families = (requests.length > 0 ? requests : ofTransforms).map(({ name }) => name.split(".")[0]);
  return [...new Set(families)].join(", ") || "properties";
}

export function hintsView(verdict: LoopVerdict): Promise<MimeBundle> {
  const graph = new Graph();
  const sources = new SourceLines();
  const source = sources.add(verdict.location);
  const unclaimed = new Set(verdict.hints);
  const claim = ({ name, value }: Hint): HintFate | undefined => {
    const named = [...unclaimed].filter((fate) => fate.name === name);
    const fate = named.find((candidate) => candidate.value === value) ?? named[0];
    unclaimed.delete(fate);
    return fate;
  };
  const addNode = (hints: readonly Hint[], from: number, label?: string): number => {
    const fates = hints.map(claim);
    const known = fates.filter((fate) => fate !== undefined);
    const kind = WORST_FIRST.find((wanted) => known.some(({ fate }) => fate === wanted)) ?? "block";
    const rows = hints.flatMap((hint, index) => hintRows(hint, fates[index], source));
    const to = graph.add({ kind, title: titleOf(hints), rows });
    graph.edges.push({ kind: "step", from, to, label });
    return to;
  };
  const addTree = (hints: readonly Hint[], from: number, label?: string): void => {
    const node = addNode(
      hints.filter((hint) => !hint.followup),
      from,
      label,
    );
    for (const { name, followup } of hints) {
      if (followup) addTree(followup, node, name);
    }
  };

  const rows = wrap(summarize(verdict), REASON_COLUMNS, 8).map((text) => ({ text: `// ${text.trimStart()}`, source }));
  const root = graph.add({ kind: "entry", title: `loop at line ${verdict.location.line}`, rows });
  const written = verdict.sourceHints.filter(({ name }) => !name.startsWith(DROPPED_HINT));
  if (written.length > 0) addTree(written, root);
  // Such as a pragma that clang dropped, or a second fate for a loop that was split.
  if (unclaimed.size > 0) addNode([...unclaimed], root, "other outcomes");
  const title = `Hints in @${verdict.function}`;
  return graphView({ view: "hints", title, language: "c", frames: [{ title: "", graph }], sources });
}
