/** The toolbar, pointer and keys of a live graph. */
import { add, type Html } from "../draw/canvas.js";
import { drawGraphFile, frameCaption } from "../graph/draw.js";
import { searchGraph } from "../graph/search.js";
import type { GraphPayload } from "../payloads/graph.js";
import {
  addButton,
  addDownload,
  addFullScreen,
  addSearch,
  addZoomControls,
  bindKeys,
  dataAt,
  elementOf,
  leave,
  valueAfter,
  withData,
} from "./controls.js";
import { GraphScene } from "./graph-scene.js";

function numberAt(event: Event, name: string): number | undefined {
  const text = dataAt(event, name);
  return text === undefined ? undefined : Number(text);
}

function addStepper(toolbar: Html, root: Html, scene: GraphScene, onStep: () => void): void {
  const { frames } = scene.payload;
  const go = (frame: number) => {
    if (frame < 0 || frame >= frames.length) return;
    menu.property("value", frame);
    scene.showFrame(frame);
    onStep();
  };
  addButton(toolbar, "‹", "Previous step ([)", () => go(scene.frame - 1));
  const menu = add(toolbar, "select").attr("aria-label", "Step");
  addButton(toolbar, "›", "Next step (])", () => go(scene.frame + 1));
  let parent = menu;
  frames.forEach(({ title, group }, index) => {
    if (group !== frames[index - 1]?.group) parent = group ? add(menu, "optgroup").attr("label", group) : menu;
    add(parent, "option").attr("value", index).text(title);
  });
  menu.property("value", scene.frame).on("change", () => go(Number(menu.property("value"))));
  bindKeys(root, { "[": () => go(scene.frame - 1), "]": () => go(scene.frame + 1) });
}

function addToggles(toolbar: Html, root: Html, scene: GraphScene): void {
  const nodes = scene.payload.frames.flatMap(({ layout }) => layout.nodes);
  const addToggle = (text: string, label: string, key: string, option: "showsDominators" | "llvmRule") => {
    const toggle = () => {
      scene[option] = !scene[option];
      button.attr("aria-pressed", scene[option]);
      scene.draw();
    };
    const button = addButton(toolbar, text, `${label} (${key})`, toggle).attr("aria-pressed", scene[option]);
    bindKeys(root, { [key]: toggle });
  };
  if (nodes.some((node) => node.dominator !== undefined)) addToggle("Dominators", "Dominators", "d", "showsDominators");
  if (nodes.some((node) => node.facts))
    addToggle("LLVM rule", "Facts under LLVM's rule for broadcasts", "b", "llvmRule");
  if (!nodes.some((node) => node.kind === "loop")) return;
  const foldLoops = () => {
    const loops = scene.layout.nodes.flatMap(({ kind }, index) => (kind === "loop" ? [index] : []));
    scene.folded = new Set(scene.folded.size > 0 ? [] : loops);
    scene.selection = { value: scene.selection.value };
    scene.draw();
    scene.viewport.home();
  };
  addButton(toolbar, "Fold", "Fold or unfold all loops (l)", foldLoops);
  bindKeys(root, { l: foldLoops });
}

function addGraphSearch(toolbar: Html, root: Html, scene: GraphScene): () => void {
  return addSearch(toolbar, root, {
    find(query) {
      scene.matches = searchGraph(scene.layout, query);
      scene.light();
      return scene.matches;
    },
    show: (match) => ("node" in match ? scene.goTo(match.node) : scene.goToLabel(match.edge)),
  });
}

/** Follows an edge up or down, or else goes on in program order. */
function followEdge(scene: GraphScene, direction: 1 | -1): void {
  const { nodes, edges } = scene.picture;
  const current = scene.selection.node;
  if (current === undefined) {
    moveInOrder(scene, 1);
    return;
  }
  const neighbours = edges.flatMap(({ from, to }) => (from === current ? [to] : to === current ? [from] : []));
  const ahead = (index: number) => (index - current) * direction > 0;
  const candidates = neighbours.some(ahead) ? neighbours : nodes.map((node) => node.index);
  const [next] = candidates.filter(ahead).sort((a, b) => (a - b) * direction);
  if (next !== undefined) scene.goTo(next);
}

function moveInOrder(scene: GraphScene, direction: 1 | -1): void {
  const { nodes } = scene.picture;
  const next = nodes[nodes.findIndex((node) => node.index === scene.selection.node) + direction];
  if (next) scene.goTo(next.index);
}

function moveToEnd(scene: GraphScene, end: 0 | -1): void {
  const node = scene.picture.nodes.at(end);
  if (node) scene.goTo(node.index);
}

function selectNextValue(root: Html, scene: GraphScene): void {
  const { node, value } = scene.selection;
  scene.select({ node, value: valueAfter(value, withData(elementOf(root), "node", [String(node)])[0]) });
}

export function mountGraph(payload: GraphPayload, root: Html): void {
  const toolbar = add(root.classed("lb-framed lb-graph", true), "div").attr("class", "lb-toolbar lb-bar");
  const scene = new GraphScene(payload, root);
  const { viewport } = scene;
  viewport.showsWhole = payload.showsWhole ?? false;
  const hasSteps = payload.frames.length > 1;
  add(toolbar, "span")
    .attr("class", "lb-title")
    .text(hasSteps ? payload.title : frameCaption(payload, 0));
  if (hasSteps) addStepper(toolbar, root, scene, () => searchAgain());
  addToggles(toolbar, root, scene);
  const searchAgain = addGraphSearch(toolbar, root, scene);

  addZoomControls(toolbar, root, viewport);
  addFullScreen(toolbar, root);
  addDownload(toolbar, payload.title, (canvas) =>
    drawGraphFile(payload, scene.frame, scene.picture, canvas, scene.llvmRule).nodes(),
  );
  bindKeys(root, {
    v: () => selectNextValue(root, scene),
    ArrowDown: () => followEdge(scene, 1),
    ArrowUp: () => followEdge(scene, -1),
    ArrowRight: () => moveInOrder(scene, 1),
    ArrowLeft: () => moveInOrder(scene, -1),
    Home: () => moveToEnd(scene, 0),
    End: () => moveToEnd(scene, -1),
    Enter: () => scene.toggleFold(scene.selection.node ?? -1),
    Escape: () => (scene.selection.node === undefined && !scene.selection.value ? leave(root) : scene.select({})),
  });
  root.select(".lb-viewport > svg").on("click", (event: Event) => {
    elementOf(root).focus({ preventScroll: true });
    const [title, cluster] = [numberAt(event, "fold"), numberAt(event, "cluster")];
    const toggled = title ?? (cluster !== undefined && scene.folded.has(cluster) ? cluster : undefined);
    if (toggled !== undefined) scene.toggleFold(toggled);
    else
      scene.select({ node: numberAt(event, "node"), value: dataAt(event, "value"), source: numberAt(event, "source") });
  });
  viewport.aside.on("click", (event: Event) => {
    elementOf(root).focus({ preventScroll: true });
    const place = numberAt(event, "place");
    if (place !== undefined) scene.goTo(place);
  });
  scene.draw();
  viewport.home();
}
