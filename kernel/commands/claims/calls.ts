/** Claims about what a call gives, leaves in its arrays, and spends in each loop version. */

import { shownSignature } from "../../../src/check/signs.js";
import type { Scalar } from "../../../src/ir/definition.js";
import { fail } from "../../../src/ir/diagnostics.js";
import { roundFloat } from "../../../src/ir/floats.js";
import { f64, i64, isInteger, type Type } from "../../../src/ir/types.js";
import { type Version, versions } from "../../../src/passes/loop-work.js";
import type { HostValue } from "../../../src/runtime/program.js";
import { locate } from "../../language/cursor.js";
import { type Expression, readExpression } from "../../language/expression.js";
import type { Scope } from "../../language/scope.js";
import { asScalar, BoundArray, flatten } from "../../language/values.js";
import { compareOutcomes } from "../../measure/agreement.js";
import { type Execution, execute } from "../../measure/execute.js";
import { numericValue, scalarsOf, spellScalar } from "../../measure/spell.js";
import type { Invocation } from "../../workspace/invocation.js";
import { type Call, readCall } from "../../workspace/subject.js";
import { type Finding, readBound, readNumber, relationOf, relationSigns } from "./claim.js";

interface Typed {
  readonly value: Scalar;
  readonly type: Type;
}

async function run(call: Call, { options, workspace }: Invocation): Promise<Execution> {
  const execution = await execute(call, options, workspace);
  for (const note of execution.notes) workspace.print(`note: ${note}\n`);
  return execution;
}

function typedScalars(value: HostValue, type: Type): Typed[] {
  const { scalars, lane } = scalarsOf(value, type);
  return scalars.map((scalar) => ({ value: scalar, type: lane }));
}

/** An element keeps the type of its array, so that `a[0] == 0.1` rounds as the array does. */
function evaluateTyped(expression: Expression, scope: Scope): Typed[] {
  const value = scope.evaluate(expression);
  if (value instanceof BoundArray) return typedScalars(value, value.element);
  const array = expression.kind === "slice" ? scope.evaluate(expression.array) : undefined;
  if (array instanceof BoundArray) return [{ value: asScalar(value, expression.at), type: array.element }];
  return flatten(value, expression.at).map((scalar) => ({
    value: scalar,
    type: typeof scalar === "number" ? f64 : i64,
  }));
}

/** A signless integer reads as unsigned where only that reaches the wanted number, and a float's literal is rounded. */
function comparable({ value, type }: Typed, wanted: Scalar): [Scalar, Scalar] {
  if (type.kind === "float") return [value, roundFloat(Number(wanted), type)];
  const isLarge = isInteger(type) && wanted >= 2n ** BigInt(type.width - 1);
  return [isLarge ? BigInt.asUintN(type.width, BigInt(value)) : numericValue(value, type), wanted];
}

/** One wanted number stands for all. */
function compare(actual: readonly Typed[], wanted: readonly Typed[], sign: string, within?: number): Finding {
  if (actual.length === 0 || (wanted.length !== 1 && wanted.length !== actual.length)) {
    return { holds: false, found: `there are ${actual.length} values, not ${wanted.length}` };
  }
  const isEquality = sign === "==" || sign === "!=";
  const relation = relationOf(isEquality ? "==" : sign);
  const miss = actual.findIndex((typed, position) => {
    const other = wanted[wanted.length === 1 ? 0 : position];
    const [a, b] = comparable(typed, numericValue(other.value, other.type));
    return !(relation(a, b) || (within !== undefined && Math.abs(Number(a) - Number(b)) <= within));
  });
  const { value, type } = actual[Math.max(miss, 0)];
  const found = `${actual.length > 1 ? `element ${Math.max(miss, 0)}` : "it"} is ${spellScalar(value, type)}`;
  return { holds: miss < 0 !== (sign === "!="), found };
}

async function judgeAgainstCall(call: Call, sign: string, invocation: Invocation): Promise<Finding> {
  if (sign !== "==" && sign !== "!=") invocation.operands.fail("two calls are compared with == or !=");
  const other = await readCall(invocation);
  invocation.operands.expectEnd();
  const [first, second] = [await run(call, invocation), await run(other, invocation)];
  const floatsMayDiffer = first.reordersFloats || second.reordersFloats;
  const { difference } = compareOutcomes([call.subject.fn, first], [other.subject.fn, second], floatsMayDiffer);
  return { holds: !difference === (sign === "=="), found: difference ?? "their results and arrays are the same" };
}

async function judgeIterations(call: Call, version: Version, invocation: Invocation): Promise<Finding> {
  invocation.operands.expect("iterations");
  const isWithin = readBound(invocation);
  const { counts } = await run(call, invocation);
  const total = counts.reduce((sum, count) => sum + (count.version === version ? count.trips * count.width : 0), 0);
  return { holds: isWithin(total), found: `there are ${total}` };
}

export async function judgeCall(call: Call, invocation: Invocation): Promise<Finding> {
  const { operands } = invocation;
  const version = versions.find((word) => operands.take(word));
  if (version) return judgeIterations(call, version, invocation);
  const left = operands.take("leaves") ? readExpression(operands) : undefined;
  const sign = operands.oneOf(relationSigns);
  if (!left && operands.sees("@")) return judgeAgainstCall(call, sign, invocation);

  const wanted = evaluateTyped(readExpression(operands), call.inputs().scope);
  const within = operands.take("within") ? Number(readNumber(invocation)) : undefined;
  operands.expectEnd();
  const types = shownSignature(call.subject.fn).results;
  if (!left && types.length === 0)
    fail(locate(call.at), `@${call.subject.name} has no result; 'leaves a == ...' looks at an array`);
  const { results, scope } = await run(call, invocation);
  const actual = left ? evaluateTyped(left, scope) : results.flatMap((value, at) => typedScalars(value, types[at]));
  return compare(actual, wanted, sign, within);
}
