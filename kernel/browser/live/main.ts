/** The editor of a live report. The kernel stays packed until a cell is run. */
import "../gaps.js";
import { element } from "../../../renderers/explorer/dom.js";
import { supplyWorkers } from "../../executor/executor.browser.js";
import { CARGO_IDS, unpack, unpackCarried } from "../cargo.js";
import { once } from "../once.js";
import { LivePage } from "./page.js";
import { liveStyles } from "./styles.js";

const cargo = (part: keyof typeof CARGO_IDS): string => document.getElementById(CARGO_IDS[part])?.textContent ?? "";

supplyWorkers({
  scriptUrl: once(async () =>
    URL.createObjectURL(new Blob([await unpack(cargo("worker"))], { type: "text/javascript" })),
  ),
  carriedFor: once(() => unpackCarried(cargo("carried"))),
});

unpack(cargo("notebook")).then((text) => {
  const { notebook, name } = JSON.parse(text);
  document.head.append(element("style", "", liveStyles));
  const page = new LivePage(notebook, name);
  addEventListener("beforeunload", (event) => {
    if (page.hasUnkeptEdits) event.preventDefault();
  });
});
