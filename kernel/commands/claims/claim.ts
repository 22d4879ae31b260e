/** What the kinds of `%expect` share. */
import type { Scalar } from "../../../src/ir/definition.js";
import type { Cursor } from "../../language/cursor.js";
import { readExpression } from "../../language/expression.js";
import { Scope } from "../../language/scope.js";
import { asScalar } from "../../language/values.js";
import type { Invocation } from "../../workspace/invocation.js";

export interface Finding {
  readonly holds: boolean;
  /** What is so, for when the claim is false. */
  readonly found: string;
  /** A speed depends on the machine, so a false claim about one may be let pass. */
  readonly isAboutSpeed?: boolean;
}

export type Relation = (a: Scalar, b: Scalar) => boolean;

const equal: Relation = (a, b) => (a <= b && a >= b) || (Number.isNaN(a) && Number.isNaN(b));

const relations: Record<string, Relation> = {
  "==": equal,
  "!=": (a, b) => !equal(a, b),
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
};

export const relationSigns = Object.keys(relations);

export function relationOf(sign: string): Relation {
  return relations[sign];
}

export function readNumber({ operands, workspace }: Invocation): Scalar {
  const expression = readExpression(operands);
  return asScalar(new Scope(workspace.state.bindings).evaluate(expression), expression.at);
}

/** `>= 2`, to the end of the line. */
export function readBound(invocation: Invocation): (value: Scalar) => boolean {
  const relation = relationOf(invocation.operands.oneOf(relationSigns));
  const bound = readNumber(invocation);
  invocation.operands.expectEnd();
  return (value) => relation(value, bound);
}

/** Quoted text, to the end of the line. */
export function readText(operands: Cursor): string {
  const text = operands.string() ?? operands.fail("expected text in quotes");
  operands.expectEnd();
  return text;
}
