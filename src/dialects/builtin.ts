import { stringAttr } from "../ir/attributes.js";
import { defineOp } from "../ir/definition.js";
import { opError } from "../ir/verifier.js";
import { parseKeywordDictionary, printKeywordDictionary } from "./declaration/functions.js";
import { anyType, declare, spellSymbol, stringAttribute } from "./declaration/index.js";

defineOp("builtin.module", {
  doc: "A container of functions and globals.",
  traits: ["isolated", "graphRegions"],
  ...declare({
    attributes: { "sym_name?": stringAttribute },
    regions: 1,
    verify(op) {
      if (op.regions[0].blocks.length !== 1 || op.body.args.length > 0)
        opError(op, "expects one block with no arguments");
    },
  }),
  syntax: {
    parse(parser) {
      const name = parser.atSymbol() ? stringAttr(parser.symbol()) : undefined;
      const attributes = { sym_name: name, ...parseKeywordDictionary(parser) };
      const body = parser.region();
      if (!body.entry) body.append();
      return { attributes, regions: [body] };
    },
    print(op, printer) {
      const name = op.text("sym_name");
      const head =
        (name === undefined ? "" : ` ${spellSymbol(name)}`) + printKeywordDictionary(op, printer, ["sym_name"]);
      return `${head} ${printer.region(op.regions[0], { entryArguments: false })}`;
    },
  },
});

defineOp("builtin.unrealized_conversion_cast", {
  doc: "Stands for a conversion between types that a later lowering is to resolve.",
  traits: ["pure"],
  ...declare({
    operands: { "inputs*": anyType },
    results: { "outputs*": anyType },
    format: "{$inputs : type($inputs)} to type($outputs) attr-dict",
    verify(op) {
      if (op.results.length === 0) opError(op, "expects at least one result");
    },
  }),
});
