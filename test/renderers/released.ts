/**
 * The notebooks in `released/` hold payloads as a release saved them. They are never edited: a release that adds a kind or
 * a version adds a notebook. Each output's `metadata.shows` is a text that its view must have.
 */
import { readdirSync, readFileSync } from "node:fs";
import { parseNotebook } from "../../renderers/notebook/format.js";
import { payloadOf } from "./samples.js";

export function releasedOutputs() {
  const folder = new URL("./released/", import.meta.url);
  const cells = readdirSync(folder).flatMap((name) => parseNotebook(readFileSync(new URL(name, folder)), name).cells);
  return cells.flatMap(({ outputs = [] }) =>
    outputs.map(({ data, metadata }) => {
      const [type, payload] = payloadOf(data);
      return { type, payload, words: metadata.shows };
    }),
  );
}
