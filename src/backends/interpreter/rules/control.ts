/** Calls, branches, and the ops that stop a program. */

import { switchCases } from "../../../dialects/cf.js";
import { POISON, UndefinedBehavior } from "../../../ir/definition.js";
import type { AttributeName } from "../../../ir/names.js";
import type { Operation } from "../../../ir/operation.js";
import { calleeName, hasBody, symbolName } from "../../../ir/symbols.js";
import { trapAt } from "../../../runtime/faults.js";
import { listAction, nothing, type Rule, type Rules } from "../scope.js";
import { defined, type MaybePoison, type Pointer } from "../values.js";

function checkCallable(fn: Operation, call: Operation, firstArgument: number): void {
  if (!hasBody(fn)) return;
  const given = call.operands.slice(firstArgument);
  if (fn.body.args.every((parameter, position) => parameter.type === given[position]?.type)) return;
  throw new UndefinedBehavior(`calls @${symbolName(fn)} with arguments of the wrong types`);
}

const call: Rule = (op, { machine, symbols }) => {
  const name = calleeName(op);
  if (name !== undefined) {
    const callee = symbols.resolve(name, op);
    checkCallable(callee, op, 0);
    return listAction(op, (args) => symbols.call(callee, args, op));
  }
  return listAction(op, ([target, ...args]) => {
    const { storage, source } = machine.memory.allocationOf(defined(target as MaybePoison<Pointer>, "the callee"));
    if (storage !== "function" || !source) throw new UndefinedBehavior("calls something that is no function");
    checkCallable(source, op, 1);
    return symbols.call(source, args, op);
  });
};

function addressOf(attribute: AttributeName): Rule {
  return (op, { symbols }) => {
    const { name } = op.required(attribute, "symbol");
    const symbol = symbols.resolve(name, op);
    return () => symbols.addressOf(symbol);
  };
}

const trap: Rule = (op) => () => {
  throw new UndefinedBehavior(trapAt(op).diagnostics[0].message);
};

export const controlRules: Rules = {
  "func.call": call,
  "func.call_indirect": call,
  "llvm.call": call,
  "func.constant": addressOf("value"),
  "llvm.mlir.addressof": addressOf("global_name"),
  "cf.br": () => () => 0,
  "cf.cond_br": () => (condition: MaybePoison<bigint>) => (defined(condition, "the condition") === 0n ? 1 : 0),
  "cf.switch"(op) {
    const cases = switchCases(op).map(({ value }) => value);
    return (flag: MaybePoison<bigint>) => cases.indexOf(defined(flag, "the switched value")) + 1;
  },
  "cf.assert": (op) => (condition: MaybePoison<bigint>) => {
    if (defined(condition, "the condition") === 0n) throw new UndefinedBehavior(`assertion failed: ${op.text("msg")}`);
  },
  "llvm.intr.assume": () => (condition: MaybePoison<bigint>) => {
    if (condition === 0n || condition === POISON) throw new UndefinedBehavior("the assumption is false");
  },
  "llvm.intr.trap": trap,
  "llvm.unreachable": trap,
  "ub.unreachable": trap,
  "lanebook.scope_declaration": nothing,
};
