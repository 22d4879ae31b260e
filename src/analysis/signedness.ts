/**
 * Whether the author of the code thinks of an integer as unsigned. Types in the IR mostly do not say, so this goes by
 * what is done with the value, then by how it was made. It chooses how a number is shown, and nothing else.
 *
 *   %p = load i8        unsigned, since it is zero-extended
 *   %w = extui %p       unsigned
 *   %s = addi %w, 100   unsigned, since all that goes into it is
 *   %d = subi %w, 100   signed: a difference that has not wrapped may well be negative
 */
import { constantInteger, hasOverflowFlag, integerPredicates } from "../dialects/accessors.js";
import type { Operation, Value } from "../ir/operation.js";
import { integerType, laneType, type Type, withLaneType } from "../ir/types.js";

const READS_UNSIGNED =
  /^arith\.(extui|uitofp|index_castui|(ceil)?divui|remui|shrui|m(in|ax)ui)$|^llvm\.intr\.u\w+\.sat$/;
const READS_SIGNED =
  /^arith\.(extsi|sitofp|index_cast|\w*divsi|remsi|shrsi|m(in|ax)si)$|^llvm\.intr\.s\w+\.sat$|^math\.absi$/;
const MOVES = /^(arith\.select|llvm\.freeze|vector\.(broadcast|shuffle|extract|insert|from_elements))$/;
const KEEPS_UNSIGNED = /^arith\.(addi|muli|shli|andi|ori|xori|trunci)$/;
const MOST_VISITS = 200;

export function unsignedType(type: Type): Type {
  const lane = laneType(type);
  return lane.kind === "integer" && lane.width > 1 ? withLaneType(type, integerType(lane.width, "unsigned")) : type;
}

/** True for an op that takes its operands as unsigned, and false for one that takes them as signed. */
function readingOf(op: Operation): boolean | undefined {
  const predicate = op.name === "arith.cmpi" ? integerPredicates[op.integer("predicate") ?? 0] : "";
  if (READS_UNSIGNED.test(op.name) || predicate.startsWith("u")) return true;
  const mustNotWrap = hasOverflowFlag(op, "nsw") && !hasOverflowFlag(op, "nuw");
  return READS_SIGNED.test(op.name) || predicate.startsWith("s") || mustNotWrap ? false : undefined;
}

/** The accesses of a local variable, which is how unoptimized C passes a value on. */
function accessesOfLocal(address: Value | undefined, name: string): Operation[] {
  return address?.op?.name === "llvm.alloca" ? address.users().filter((user) => user.name === name) : [];
}

class Inquiry {
  private visits = 0;

  constructor(private readonly unsignedAccesses: ReadonlySet<Operation>) {}

  isUnsigned(value: Value): boolean {
    const lane = laneType(value.type);
    if (lane.kind !== "integer" || this.visits++ > MOST_VISITS) return false;
    if (lane.signedness !== "signless") return lane.signedness === "unsigned";
    if (value.op && this.unsignedAccesses.has(value.op)) return true;
    // A constant is shared by uses that have nothing to do with each other.
    const readings = value.op?.has("constant") ? new Set<boolean>() : this.readingsOf(value);
    return readings.size === 1 ? readings.has(true) : this.isMadeUnsigned(value);
  }

  private readingsOf(value: Value): Set<boolean> {
    const readings = new Set<boolean>();
    const copies = new Set([value]);
    for (const copy of copies) {
      for (const user of copies.size > MOST_VISITS ? [] : copy.users()) {
        const reading = this.unsignedAccesses.has(user) || readingOf(user);
        if (reading !== undefined) readings.add(reading);
        const loads = user.name === "llvm.store" ? accessesOfLocal(user.operands[1], "llvm.load") : [];
        for (const { result } of MOVES.test(user.name) ? [user] : loads) {
          if (laneType(result.type) === laneType(value.type)) copies.add(result);
        }
      }
    }
    return readings;
  }

  private isMadeUnsigned({ op }: Value): boolean {
    if (!op) return false;
    const reading = op.name === "arith.fptoui" || readingOf(op);
    if (reading !== undefined) return reading;
    const stored = op.name === "llvm.load" ? accessesOfLocal(op.operands[0], "llvm.store") : [];
    const passesOn = MOVES.test(op.name) || KEEPS_UNSIGNED.test(op.name);
    const sources = passesOn
      ? op.operands.slice(op.name === "arith.select" ? 1 : 0)
      : stored.map((store) => store.operands[0]);
    const isFixed = (source: Value) => source.op?.has("constant") || source.op?.name === "ub.poison";
    const subtracts = op.name === "arith.addi" && sources.some((source) => (constantInteger(source) ?? 0n) < 0n);
    const varying = sources.filter((source) => !isFixed(source));
    return !subtracts && varying.length > 0 && varying.every((source) => this.isUnsigned(source));
  }
}

/** `unsignedAccesses` are loads and stores of arrays that are known to be unsigned. */
export function isMeantUnsigned(value: Value, unsignedAccesses: ReadonlySet<Operation> = new Set()): boolean {
  return new Inquiry(unsignedAccesses).isUnsigned(value);
}
