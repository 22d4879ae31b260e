import { counted } from "../../renderers/format.js";
import { formats } from "../../src/api/choices.js";
import { fail } from "../../src/ir/diagnostics.js";
import { checkLimit } from "../../src/ir/limits.js";
import { range } from "../../src/ir/lists.js";
import type { LoopVerdict } from "../../src/passes/remarks.js";
import { locate } from "../language/cursor.js";
import { withLoopIds } from "../measure/execute.js";
import { assemblyText, machineCodeOf } from "../measure/machine-code.js";
import { signed } from "../measure/other-verdicts.js";
import { opinionsOf, placeText } from "../measure/verdict-table.js";
import { type Difference, type Side, sideBySide } from "../views/diff-panes.js";
import { diffText, diffView, planPairsView, tableView } from "../views/index.js";
import { summarize } from "../views/loops.js";
import { type Contender, readContenders, withNames } from "../workspace/contenders.js";
import type { Invocation } from "../workspace/invocation.js";
import { subjectNamed } from "../workspace/subject.js";
import { listing } from "./ir.js";

type Pair = readonly [Contender, Contender];
type Aspect = (typeof ASPECTS)[number];

const ASPECTS = [...formats, "c", "vplan", "verdicts"] as const;

function aspectOf(pair: Pair): Aspect {
  const [{ options, call }, second] = pair;
  const isForeign = pair.some(({ compiler }) => compiler);
  const shared = call.subject.language === second.call.subject.language ? call.subject.language : "mlir";
  const aspect = options.choice("as", ASPECTS) ?? (isForeign ? "asm" : shared);
  if (isForeign && aspect !== "asm" && aspect !== "verdicts")
    fail(locate(call.at), "another compiler's code is compared --as asm or --as verdicts");
  return aspect;
}

/** The verdicts of two compilers are about the same machine. */
const opinionsIn = (pair: Pair) =>
  Promise.all(
    pair.map((contender) => opinionsOf(contender, pair.some(({ compiler }) => compiler) ? "native" : undefined)),
  );

async function sidesOf(pair: Pair, aspect: Aspect): Promise<Side[]> {
  const opinions = aspect === "verdicts" ? await opinionsIn(pair) : [];
  const sides: Side[] = [];
  for (const [at, contender] of pair.entries()) {
    const { name: title, call, options } = contender;
    const side = { title, symbol: call.subject.name };
    if (aspect === "verdicts")
      sides.push({ ...side, language: "text", text: opinions[at].loops.map(signed).join("\n") });
    else if (aspect === "asm")
      sides.push({ ...side, language: "asm", text: assemblyText(await machineCodeOf(contender)) });
    else sides.push({ ...side, ...(await listing(call.subject, options, aspect)) });
  }
  return sides;
}

export async function differenceOf(pair: Pair): Promise<Difference> {
  const [first, second] = await sidesOf(pair, aspectOf(pair));
  checkLimit("outputSize", first.text.length + second.text.length, locate(pair[0].call.at));
  return sideBySide(first, second);
}

/** Loops are paired in the order of their sources. */
async function showVerdicts(pair: Pair, title: string, { workspace }: Invocation): Promise<void> {
  const [first, second] = (await opinionsIn(pair)).map(({ loops }) => loops);
  const rows = range(Math.max(first.length, second.length)).map((at) => {
    const both = [first.at(at), second.at(at)];
    const places = new Set(both.flatMap((loop) => (loop ? placeText(loop.name, loop.location) : [])));
    const [left, right] = both.map((loop) => (loop ? signed(loop) : "no such loop"));
    return [left === right ? "" : "≠", [...places].join("\n"), left, right];
  });
  const notes = [`Verdicts that differ: ${rows.filter(([mark]) => mark).length} of ${rows.length}.`];
  workspace.show(tableView({ title, columns: ["", "loop", ...pair.map(({ name }) => name)], rows, notes }));
}

async function showPlans(pair: Pair, title: string, invocation: Invocation): Promise<void> {
  const loops = pair.map(({ call, options }) => call.subject.optimize(withLoopIds(options.tuning())).loops);
  const isOneFunction = pair[0].call.subject.name === pair[1].call.subject.name && loops[0].length === loops[1].length;
  const hasPlan = (at: number): boolean => loops.some((own) => own.at(at)?.plan);
  const planned = loops.map((own) => own.filter((loop, at) => (isOneFunction ? hasPlan(at) : loop.plan)));
  const count = Math.max(...planned.map(({ length }) => length));
  // With no plan to draw, the reasons are the answer.
  if (count === 0) return showVerdicts(pair, title, invocation);
  const sideOf = (name: string, loop?: LoopVerdict) => ({
    title: `${name}: ${loop ? summarize(loop) : "no plan"}`,
    plan: loop?.plan?.plan,
  });
  const pairs = range(count).map((at) => {
    const lines = new Set(planned.flatMap((own) => own.at(at)?.location.line ?? []));
    return {
      title: `line ${[...lines].join(" and ")}`,
      sides: pair.map(({ name }, side) => sideOf(name, planned[side].at(at))),
    };
  });
  invocation.workspace.show(await planPairsView(title, pairs, diffText((await differenceOf(pair)).panes)));
}

export default async function diff(invocation: Invocation): Promise<void> {
  const written = await readContenders(invocation);
  const [only] = written;
  if (written.length === 1 && only.set !== undefined) {
    const call = only.call.of(await subjectNamed(only.call.subject.name, invocation.workspace.state));
    written.unshift({ ...only, name: "", call, options: invocation.options, set: "", compiler: undefined, flags: [] });
  }
  if (written.length !== 2)
    fail(locate(invocation.at), "%diff takes two variants, as in %diff @f @g, or %diff @f {--vf 4} {--vf 8}");
  const [first, second] = withNames(written);
  const pair: Pair = [first, second];
  const title = `${first.call.text === second.call.text ? `${first.call.text}: ` : ""}${first.name} against ${second.name}`;
  const aspect = aspectOf(pair);
  if (aspect === "verdicts") return showVerdicts(pair, title, invocation);
  if (aspect === "vplan") return showPlans(pair, title, invocation);
  const { panes, removed, added } = await differenceOf(pair);
  const summary = `${counted(removed, "line")} only on the left, and ${added} only on the right.`;
  invocation.workspace.show(
    diffView({ title, panes, notes: [removed + added > 0 ? summary : "They are the same, but for names."] }),
  );
}
