/**
 * For each load, the ops that may have been the last to write what it reads. The fact in front of each op is the set of
 * writes that reach it; a store hides an earlier one only if it is sure to cover the same bytes.
 */
import { ownEffects } from "../../ir/effects.js";
import { Block, type Operation } from "../../ir/operation.js";
import { mayClobber, memoryAccess, mustAlias } from "../alias.js";
import { areDistinctObjects } from "../objects.js";
import { Facts, Solver } from "./solver.js";

type Writers = ReadonlySet<Operation>;

/** Whether the access has one address throughout a call, so that comparing it at one moment says it all. */
function isSteady(op: Operation, fn: Operation): boolean {
  const access = memoryAccess(op);
  return access !== undefined && [access.address, ...access.subscripts].every((value) => value.block === fn.body);
}

function hides(store: Operation, earlier: Operation, fn: Operation): boolean {
  const isSameMoment = isSteady(store, fn) || (earlier.block === store.block && earlier.isBefore(store));
  return isSameMoment && mustAlias(store, earlier);
}

function mayFeed(writer: Operation, load: Operation, fn: Operation): boolean {
  const [written, read] = [writer, load].map(memoryAccess);
  if (!written || !read || isSteady(writer, fn) || isSteady(load, fn)) return mayClobber(writer, load);
  return !areDistinctObjects(written.address, read.address);
}

export function analyzeLastWriters(fn: Operation): { solver: Solver; writersOf(load: Operation): Operation[] } {
  const solver = new Solver(fn);
  const before = new Facts<Operation | undefined, Writers>(solver, (known, added) =>
    [...added].every((writer) => known.has(writer)) ? known : new Set([...known, ...added]),
  );
  const after = (op: Operation): Writers => {
    const reaching = before.read(op) ?? new Set();
    if (op === fn || !ownEffects(op).some(({ kind }) => kind === "write")) return reaching;
    return new Set([...reaching].filter((earlier) => !hides(op, earlier, fn))).add(op);
  };
  solver.solve({
    visitOp(op, continues) {
      if (continues && op !== fn && op.next) before.raise(op.next, after(op));
    },
    visitTransfer({ source, target }) {
      before.raise(target instanceof Block ? target.first : target.next, after(source));
    },
  });
  const writersOf = (load: Operation): Operation[] =>
    [...(before.read(load) ?? [])]
      .filter((writer) => mayFeed(writer, load, fn))
      .sort((a, b) => a.location.line - b.location.line);
  return { solver, writersOf };
}
