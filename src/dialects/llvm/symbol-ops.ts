/** Functions, calls and globals. */

import type { Attribute } from "../../ir/attributes.js";
import { sameItems } from "../../ir/lists.js";
import { typesOf } from "../../ir/operation.js";
import { calleeName, hasBody } from "../../ir/symbols.js";
import { i8, type Type } from "../../ir/types.js";
import { verifyFunction } from "../declaration/functions.js";
import { anyAttribute, declare } from "../declaration/index.js";
import { lookUpSymbol } from "../declaration/symbol-lookup.js";
import { memberCount, memberType } from "./aggregates.js";
import { check, checkCounts, checkedAttribute } from "./checks.js";
import { callEffects } from "./functions.js";
import { functionSyntax, globalSyntax } from "./symbol-syntax.js";
import { defineLlvmOp } from "./syntax.js";

defineLlvmOp("llvm.func", {
  doc: "A function with LLVM's types and linkage. Without a body, it is a declaration.",
  traits: ["function", "isolated"],
  syntax: functionSyntax,
  verify(op) {
    checkCounts(op, 0, 0);
    checkedAttribute(op, "sym_name", "string");
    const { type } = checkedAttribute(op, "function_type", "type");
    check(op, type.kind === "llvmFunction", "requires a type of the form !llvm.func<...>");
    check(op, op.regions.length === 1, "requires one region");
    verifyFunction(op);
  },
});

defineLlvmOp("llvm.return", {
  doc: "Leaves the function, or gives a global its value.",
  traits: ["terminator", "pure"],
  verify(op) {
    check(op, op.operands.length <= 1 && op.results.length === 0, "takes at most one operand and gives no result");
    const type = op.parentOp?.attribute("function_type", "type")?.type;
    if (type?.kind !== "llvmFunction" && type?.kind !== "function") return;
    check(op, sameItems(typesOf(op.operands), type.results), "does not return the function's result type");
  },
});

defineLlvmOp("llvm.unreachable", {
  doc: "Undefined behavior when it is reached.",
  traits: ["terminator"],
  verify: (op) => checkCounts(op, 0, 0),
});

defineLlvmOp("llvm.call", {
  cost: "call",
  doc: "Calls the function `callee`, or else the one that the first operand points to.",
  effects: callEffects,
  verify(op) {
    check(op, op.results.length <= 1, "gives at most one result");
    const name = calleeName(op);
    if (name === undefined) {
      check(op, op.operands[0]?.type.kind === "pointer", "needs a callee, or a pointer as its first operand");
      return;
    }
    const type = lookUpSymbol(op, name)?.attribute("function_type", "type")?.type;
    check(op, type?.kind === "llvmFunction", `calls @${name}, which is no llvm.func of this module`);
    const fixed = type.variadic ? op.operands.slice(0, type.inputs.length) : op.operands;
    check(op, sameItems(typesOf(fixed), type.inputs), `passes arguments that @${name} does not take`);
    check(op, sameItems(typesOf(op.results), type.results), `expects a result that @${name} does not give`);
  },
});

function scalarCount(type: Type): number {
  return type.kind === "array" || type.kind === "vector" ? memberCount(type) * scalarCount(type.element) : 1;
}

function fits(constant: Attribute, type: Type): boolean {
  switch (constant.kind) {
    case "string":
      return type.kind === "array" && type.element === i8 && type.count === constant.bytes.length;
    case "dense":
      return memberType(type, 0) !== undefined && [1, scalarCount(type)].includes(constant.elements.length);
    case "array":
      if (constant.elements.length !== memberCount(type)) return false;
      return constant.elements.every((member, position) => fits(member, memberType(type, position) ?? type));
    case "integer":
    case "float":
      return constant.kind === type.kind;
    default:
      return true;
  }
}

defineLlvmOp("llvm.mlir.global", {
  doc: "A global variable. Its initializer is the attribute `value`, or what its region returns.",
  syntax: globalSyntax,
  traits: ["isolated"],
  verify(op) {
    checkCounts(op, 0, 0);
    checkedAttribute(op, "sym_name", "string");
    const { type } = checkedAttribute(op, "global_type", "type");
    check(op, op.regions.length === 1, "requires one region");
    const value = op.attributes.get("value");
    check(op, !value || fits(value, type), "has an initializer that does not fit its type");
    if (!hasBody(op)) return;
    check(op, sameItems(typesOf(op.body.terminator.operands), [type]), "must return a value of its type");
  },
});

defineLlvmOp("llvm.mlir.alias", {
  doc: "Another name for the address that its region returns.",
  traits: ["isolated"],
  verify(op) {
    checkedAttribute(op, "sym_name", "string");
    checkedAttribute(op, "alias_type", "type");
    check(op, op.regions.length === 1 && hasBody(op), "requires a region with a body");
    check(op, op.body.terminator.operands[0]?.type.kind === "pointer", "must return a pointer");
  },
});

for (const list of ["ctors", "dtors"] as const) {
  const names = [list, "priorities", "data"];
  defineLlvmOp(`llvm.mlir.global_${list}`, {
    doc: `The functions that run when the program ${list === "ctors" ? "starts" : "ends"}, with their priorities.`,
    syntax: declare({
      format: `${names.map((name) => `${name} = $${name}`).join(", ")} attr-dict`,
      attributes: Object.fromEntries(names.map((name) => [name, anyAttribute])),
    }).syntax,
    verify(op) {
      checkCounts(op, 0, 0);
      const [functions, priorities] = ([list, "priorities"] as const).map(
        (name) => checkedAttribute(op, name, "array").elements,
      );
      check(op, functions.length === priorities.length, "needs one priority for each function");
    },
  });
}

defineLlvmOp("llvm.mlir.addressof", {
  cost: "free",
  doc: "The address of a global or a function.",
  traits: ["speculatable", "pure"],
  verify(op) {
    checkCounts(op, 0, 1);
    const { name } = checkedAttribute(op, "global_name", "symbol");
    check(op, op.result.type.kind === "pointer", "must give a pointer");
    check(op, lookUpSymbol(op, name) !== undefined, `names @${name}, which this module does not define`);
  },
});
