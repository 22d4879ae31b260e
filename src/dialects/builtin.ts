import { stringAttr } from "../ir/attributes.js";
import { opError } from "../ir/verifier.js";
import { parseKeywordDictionary, printKeywordDictionary } from "./declaration/functions.js";
import { anyType, declareOp, spellSymbol, stringAttribute } from "./declaration/index.js";
import { parsePlainBlock, verifyPlainBlock } from "./declaration/regions.js";

declareOp("builtin.module", {
  doc: "A container of functions and globals.",
  traits: ["isolated", "graphRegions"],
  attributes: { "sym_name?": stringAttribute },
  regions: 1,
  verify: verifyPlainBlock,
  syntax: {
    parse(parser) {
      const name = parser.atSymbol() ? stringAttr(parser.symbol()) : undefined;
      const attributes = { sym_name: name, ...parseKeywordDictionary(parser) };
      return { attributes, regions: [parsePlainBlock(parser)] };
    },
    print(op, printer) {
      const name = op.text("sym_name");
      const head =
        (name === undefined ? "" : ` ${spellSymbol(name)}`) + printKeywordDictionary(op, printer, ["sym_name"]);
      return `${head} ${printer.region(op.regions[0], { entryArguments: false })}`;
    },
  },
});

declareOp("builtin.unrealized_conversion_cast", {
  doc: "Stands for a conversion between types that a later lowering is to resolve.",
  traits: ["pure"],
  operands: { "inputs*": anyType },
  results: { "outputs*": anyType },
  format: "{$inputs : type($inputs)} to type($outputs) attr-dict",
  verify(op) {
    if (op.results.length === 0) opError(op, "expects at least one result");
  },
});
