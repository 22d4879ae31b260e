/** How the types of an arithmetic op relate: what stands after its colon, and what the verifier asks of them. */
import type { OpDefinition } from "../../ir/definition.js";
import type { Operation } from "../../ir/operation.js";
import type { OpParser, OpPrinter } from "../../ir/syntax.js";
import { i1, index, laneType, type Type, withLaneType } from "../../ir/types.js";
import { opError } from "../../ir/verifier.js";

export interface Typing {
  readonly operands: number;
  readonly results: number;
  parse(parser: OpParser): { inputs: readonly Type[]; results: readonly Type[] };
  /** With its leading space. */
  print(op: Operation, printer: OpPrinter): string;
  /** May assume the numbers of operands and results. */
  verify(op: Operation): void;
}

export interface LaneKind {
  readonly description: string;
  matches(lane: Type): boolean;
}

export const fixedIntegers: LaneKind = {
  description: "signless integers of a fixed width",
  matches: (lane) => lane.kind === "integer" && lane.signedness === "signless" && lane.width > 0,
};
export const integers: LaneKind = {
  description: "signless integers or indices",
  matches: (lane) => lane === index || fixedIntegers.matches(lane),
};
export const floats: LaneKind = { description: "floating-point", matches: (lane) => lane.kind === "float" };
export const anything: LaneKind = { description: "any type", matches: () => true };

export function expectLanes(op: Operation, type: Type, kind: LaneKind, role: string): void {
  if (!kind.matches(laneType(type))) opError(op, `${role} must be ${kind.description}`);
}

export function expectSameShape(op: Operation, a: Type, b: Type): void {
  if (withLaneType(a, i1) !== withLaneType(b, i1)) opError(op, "requires the same shape for all operands and results");
}

export function expectCounts(op: Operation, operands: number, results: number): void {
  if (op.operands.length !== operands) opError(op, `expected ${operands} operands, but found ${op.operands.length}`);
  if (op.results.length !== results) opError(op, `expected ${results} results, but found ${op.results.length}`);
  if (op.regions.length > 0 || op.successors.length > 0) opError(op, "takes no regions and no successors");
}

export function verifierOf(typing: Typing, more?: (op: Operation) => void): OpDefinition["verify"] {
  return (op) => {
    expectCounts(op, typing.operands, typing.results);
    typing.verify(op);
    more?.(op);
  };
}

export function typeAfter(parser: OpParser, token: string): Type {
  parser.expect(token);
  return parser.type();
}

/** `: T`, the type of all operands, from which the results follow. */
export function sameOperands(operands: number, kind: LaneKind, resultsOf = (type: Type) => [type]): Typing {
  return {
    operands,
    results: resultsOf(i1).length,
    parse(parser) {
      const type = typeAfter(parser, ":");
      return { inputs: Array(operands).fill(type), results: resultsOf(type) };
    },
    print: (op, printer) => ` : ${printer.type(op.operands[0].type)}`,
    verify(op) {
      const { type } = op.operands[0];
      expectLanes(op, type, kind, "operands");
      if (op.operands.some((operand) => operand.type !== type)) opError(op, "requires the same type for all operands");
      if (resultsOf(type).some((expected, position) => op.results[position].type !== expected)) {
        opError(op, "has a result type that does not follow from the type of its operands");
      }
    },
  };
}

export function predicateOf(operands: number, kind: LaneKind): Typing {
  return sameOperands(operands, kind, (type) => [withLaneType(type, i1)]);
}

/** No types are written: the operands are scalar indices. */
export function onIndices(operands: number, result: Type = index): Typing {
  return {
    operands,
    results: 1,
    parse: () => ({ inputs: Array(operands).fill(index), results: [result] }),
    print: () => "",
    verify(op) {
      if (op.operands.some((operand) => operand.type !== index)) opError(op, "operands must be of type index");
      if (op.result.type !== result) opError(op, `result must be of type ${result === index ? "index" : "i1"}`);
    },
  };
}

/** `: T to U`. With `rule`, which gives the fault in a pair of lane types. */
export function conversion(from: LaneKind, to: LaneKind, rule?: (from: Type, to: Type) => string | false): Typing {
  return {
    operands: 1,
    results: 1,
    parse: (parser) => ({ inputs: [typeAfter(parser, ":")], results: [typeAfter(parser, "to")] }),
    print: (op, printer) => ` : ${printer.type(op.operands[0].type)} to ${printer.type(op.result.type)}`,
    verify(op) {
      let [source, target] = [op.operands[0].type, op.result.type];
      if (op.name.match(/bitcast|index_cast/) && source.kind === "memref" && target.kind === "memref") {
        if (source.shape.join() !== target.shape.join()) opError(op, "requires memrefs of the same shape");
        [source, target] = [source.element, target.element];
      }
      expectLanes(op, source, from, "operand");
      expectLanes(op, target, to, "result");
      expectSameShape(op, source, target);
      const fault = rule?.(laneType(source), laneType(target));
      if (fault) opError(op, fault);
    },
  };
}

/** `: T, U` for two operands of one shape, then `to V` when the result is not a `T`. */
export function twoTypes(first: LaneKind, second: LaneKind, { converts = false } = {}): Typing {
  return {
    operands: 2,
    results: 1,
    parse(parser) {
      const inputs = [typeAfter(parser, ":"), typeAfter(parser, ",")];
      return { inputs, results: [converts ? typeAfter(parser, "to") : inputs[0]] };
    },
    print(op, printer) {
      const inputs = op.operands.map((operand) => printer.type(operand.type)).join(", ");
      return converts ? ` : ${inputs} to ${printer.type(op.result.type)}` : ` : ${inputs}`;
    },
    verify(op) {
      const [a, b] = op.operands;
      expectLanes(op, a.type, first, "operand #0");
      expectLanes(op, b.type, second, "operand #1");
      expectLanes(op, op.result.type, first, "result");
      expectSameShape(op, a.type, b.type);
      expectSameShape(op, a.type, op.result.type);
      if (!converts && a.type !== op.result.type) opError(op, "requires the same type for operand #0 and the result");
    },
  };
}
