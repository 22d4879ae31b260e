import { StreamLanguage } from "@codemirror/language";
import { lanebookParser } from "./stream-parser.js";

/** The language of cells, `text/x-lanebook`. */
export const lanebookLanguage = StreamLanguage.define(lanebookParser);
