/** Claims about what `%profile`, `%roofline`, `%diff`, and `%compare` and `%asm` with another compiler show. */
import { sum } from "d3";
import { rankLoops, tripCountOf } from "../../../renderers/draw/profile.js";
import { roofedRows } from "../../../renderers/draw/roofline.js";
import { counted, formatNumber } from "../../../renderers/format.js";
import { assemblyText, machineCodeOf } from "../../measure/machine-code.js";
import { profileCall } from "../../measure/profile.js";
import { opinionsOf } from "../../measure/verdict-table.js";
import { workOfCall } from "../../measure/work.js";
import { backendOf, type Contender, readContender, withNames } from "../../workspace/contenders.js";
import type { Invocation } from "../../workspace/invocation.js";
import { differenceOf } from "../diff.js";
import { measureRoofline } from "../roofline.js";
import { type Finding, readBound, readNumber } from "./claim.js";
import { judgeText, selectLoops } from "./loops.js";

/** After `line`. Loops that share a line share their time, and the busiest has the trip count. */
export async function judgeProfile({ call, options }: Contender, invocation: Invocation): Promise<Finding> {
  const line = Number(readNumber(invocation));
  const isAboutSpeed = invocation.operands.oneOf(["share", "trips"]) === "share";
  const isWithin = readBound(invocation);
  const profile = await profileCall(call, options);
  const ranked = rankLoops({ version: 1, ...profile });
  const loops = ranked.filter(({ at }) => at.line === line);
  if (!profile.timings) return { holds: false, found: profile.notes.join(" "), isAboutSpeed };
  if (loops.length === 0)
    return {
      holds: false,
      found: `no loop on that line ran, only on ${ranked.map(({ at }) => at.line).join(", ") || "none"}`,
    };
  const value = isAboutSpeed ? sum(loops, ({ share }) => share) : (tripCountOf(loops[0]) ?? 0);
  return { holds: isWithin(value), found: `it is ${formatNumber(value)}`, isAboutSpeed };
}

export async function judgeWork(
  contender: Contender,
  what: "operations" | "bytes",
  invocation: Invocation,
): Promise<Finding> {
  const isWithin = readBound(invocation);
  const backend = backendOf(contender);
  const work = await workOfCall(contender.call, backend, contender.options.tuning(backend));
  return { holds: isWithin(work[what]), found: `there are ${work[what]}` };
}

export async function judgeRoofline(contender: Contender, invocation: Invocation): Promise<Finding> {
  const isWithin = readBound(invocation);
  const [{ limit, time, bound }] = roofedRows(
    await measureRoofline(withNames([contender]), invocation.workspace.progress()),
  );
  return {
    holds: isWithin(limit / time),
    found: `it is at ${formatNumber(limit / time)} of ${bound}`,
    isAboutSpeed: true,
  };
}

export async function judgeDifference(first: Contender, isSame: boolean, invocation: Invocation): Promise<Finding> {
  const second = await readContender(invocation);
  invocation.operands.expectEnd();
  const { removed, added } = await differenceOf([first, second]);
  const found =
    removed + added > 0
      ? `${counted(removed + added, "line")} differ, which %diff shows`
      : "they are the same, but for names";
  return { holds: (removed + added === 0) === isSame, found };
}

/** The contender has a compiler. */
export async function judgeOtherCompiler(contender: Contender, invocation: Invocation): Promise<Finding> {
  const { operands } = invocation;
  const aboutText = await judgeText(operands, async () => assemblyText(await machineCodeOf(contender)));
  if (aboutText) return aboutText;
  const loops = selectLoops(contender.call.subject, (await opinionsOf(contender)).loops, invocation);
  const isDenied = operands.take("not");
  operands.expect("vectorized");
  operands.expectEnd();
  const found = loops.map(({ location, text }) => `the loop on line ${location.line}: ${text}`).join("; ");
  const isInDoubt = loops.some(({ isDoubtful }) => isDoubtful);
  return { holds: loops.some(({ vectorized }) => vectorized) ? !isDenied : isDenied && !isInDoubt, found };
}
