/** The state of a live graph (its frame, folds and selection) and the drawing that follows from it. */
import { sum } from "d3";
import { add, createSvg, type Group, type Html, shape } from "../draw/canvas.js";
import { counted } from "../format.js";
import { type Box, labelBox, overlap } from "../graph/boxes.js";
import { drawPicture } from "../graph/draw.js";
import { fold, foldedAtFirst, type Picture, type ShownEdge, type ShownNode, standIns } from "../graph/fold.js";
import { LEGEND_HEIGHT, legendEntries } from "../graph/legend.js";
import { drawRows, type GraphCanvas } from "../graph/nodes.js";
import type { GraphMatch } from "../graph/search.js";
import { subjectOf } from "../graph/subject.js";
import { tokenize } from "../highlight/tokens.js";
import type { GraphLayout, GraphPayload, Point } from "../payloads/graph.js";
import type { Language } from "../payloads/text.js";
import { elementOf, lightValues, liveCanvas, setClass, withData } from "./controls.js";
import { drawNames } from "./graph-distance.js";
import { drawOutline } from "./graph-outline.js";
import { addStatus, showStatus } from "./status.js";
import { Viewport } from "./viewport.js";

/** A picture with more rows gets its text as it comes into view, and none while it is too small to be read. */
const MOST_ROWS_AT_FIRST = 150;
const MOST_ROWS_IN_VIEW = 1500;
/** Below this scale, names take the place of code. */
const DISTANT_SCALE = 0.6;
const HINT = "Drag to pan, Ctrl+wheel to zoom, arrow keys to move. Click a value to follow it.";

function rowCount(entries: readonly [ShownNode, Group][]): number {
  return sum(entries, ([node]) => node.rows?.length ?? 0);
}

/** How often the rows use the value, and the source line of the row that defines it. */
function trace(value: string, { nodes }: GraphLayout, language: Language): { uses: number; source?: number } {
  const found: ReturnType<typeof trace> = { uses: 0 };
  for (const { text, source } of nodes.flatMap((node) => node.rows ?? []).filter((row) => !row.isQuote)) {
    for (const token of text.includes(value) ? tokenize(text, language) : []) {
      if (token.text !== value) continue;
      if (token.defines) found.source ??= source;
      else found.uses++;
    }
  }
  return found;
}

/** Arrows from each node's immediate dominator. They bow to the left, clear of the edges of the CFG. */
function dominatorEdges(layout: GraphLayout, { nodes }: Picture, shown: readonly number[]): ShownEdge[] {
  const boxes = new Map(nodes.map((node) => [node.index, node.box]));
  return layout.nodes.flatMap(({ dominator }, index) => {
    const [from, to] = [shown[dominator ?? index], shown[index]];
    const [start, end] = [boxes.get(from), boxes.get(to)];
    if (from === to || !start || !end) return [];
    const bow = 24 + Math.min(60, Math.abs(end[1] - start[1]) / 6);
    const corner: Point = [Math.min(start[0], end[0]) - bow, (start[1] + end[1]) / 2 + 11];
    const points: Point[] = [[start[0], start[1] + 15], corner, [end[0], end[1] + 7]];
    return [{ index: layout.edges.length + index, kind: "dominator", from, to, points }];
  });
}

export class GraphScene {
  readonly viewport: Viewport;
  frame: number;
  folded: Set<number>;
  llvmRule: boolean;
  showsDominators = false;
  picture: Picture = { width: 1, height: 1, nodes: [], edges: [] };
  selection: { node?: number; value?: string; source?: number } = {};
  matches: readonly GraphMatch[] = [];
  private unfilled = new Map<ShownNode, Group>();
  /** The layout that the outline shows. It is drawn when it is first seen. */
  private outlined: GraphLayout | undefined;
  private readonly note: Html;
  private readonly legend: Html;
  private readonly status: Html;

  constructor(
    readonly payload: GraphPayload,
    private readonly root: Html,
  ) {
    this.frame = payload.selected;
    this.folded = foldedAtFirst(this.layout);
    this.llvmRule = payload.llvmRule ?? false;
    this.viewport = new Viewport(root, payload.title, this.canvas, () => this.drawForScale());
    this.viewport.aside.attr("class", "lb-outline");
    this.legend = add(root, "div").attr("class", "lb-legend");
    this.note = add(root, "div").attr("class", "lb-note");
    this.status = addStatus(root);
  }

  get layout(): GraphLayout {
    return this.payload.frames[this.frame].layout;
  }

  private get canvas(): GraphCanvas {
    return { ...liveCanvas(this.root), language: this.payload.language, llvmRule: this.llvmRule };
  }

  shownNode(index: number | undefined): ShownNode | undefined {
    return this.picture.nodes.find((node) => node.index === index);
  }

  draw(): void {
    const { layout, canvas, viewport } = this;
    const picture = fold(layout, this.folded);
    const dominators = this.showsDominators ? dominatorEdges(layout, picture, standIns(layout, this.folded)) : [];
    this.picture = { ...picture, edges: [...picture.edges, ...dominators] };
    viewport.setPicture(picture, subjectOf(picture));
    viewport.content.selectChildren().remove();
    this.unfilled = drawPicture(viewport.content, this.picture, canvas);
    this.drawForScale();
    this.light();
    this.note.text(this.payload.frames[this.frame].note ?? "");

    const entries = legendEntries(this.picture, canvas);
    this.legend
      .style("display", entries.length > 0 ? "" : "none")
      .selectChildren()
      .remove();
    for (const entry of entries) {
      const svg = createSvg(canvas, entry.text, entry.width, LEGEND_HEIGHT);
      entry.draw(shape(svg, "g"));
      this.legend.append(() => svg.node());
    }
  }

  private drawForScale(): void {
    const { viewport, layout } = this;
    const isDistant = viewport.scale < DISTANT_SCALE;
    viewport.content.classed("lb-distant", isDistant).select(".lb-names").remove();
    if (isDistant) {
      // The outline names the clusters of a strip.
      const named = this.picture.nodes.filter(({ rows }) => rows || !viewport.isStrip);
      drawNames(shape(viewport.content, "g", { class: "lb-names" }), named, viewport.visibleBox(), viewport.scale);
    } else this.fillVisible();
    if (viewport.isStrip && this.outlined !== layout) {
      this.outlined = layout;
      viewport.aside.selectChildren().remove();
      drawOutline(viewport.aside, layout);
      this.light();
    }
  }

  private fillVisible(): void {
    let due = [...this.unfilled];
    if (rowCount(due) > MOST_ROWS_AT_FIRST) {
      const visible = this.viewport.visibleBox();
      due = due.filter(([node]) => overlap(node.box, visible));
    }
    if (due.length === 0 || rowCount(due) > MOST_ROWS_IN_VIEW) return;
    const { canvas } = this;
    for (const [node, group] of due) {
      drawRows(group, node, canvas);
      this.unfilled.delete(node);
    }
    lightValues(elementOf(this.root), [this.selection.value]);
  }

  select(selection: GraphScene["selection"]): void {
    this.selection = selection;
    this.light();
  }

  light(): void {
    const view = elementOf(this.root);
    const { node, value } = this.selection;
    const groupsOf = (indices: readonly (number | undefined)[]) =>
      ["node", "cluster", "place"].flatMap((name) => withData(view, name, indices.map(String)));
    const shown = standIns(this.layout, this.folded);
    setClass(view, "lb-selected", groupsOf([node]));
    const foundNodes = this.matches.flatMap((match) => ("node" in match ? [shown[match.node]] : []));
    const foundLabels = this.matches.flatMap((match) => ("edge" in match ? [String(match.edge)] : []));
    setClass(view, "lb-match", [...groupsOf(foundNodes), ...withData(view, "label", foundLabels)]);

    const dominated = new Set<number | undefined>();
    for (let at = node; at !== undefined && !dominated.has(at); at = this.layout.nodes[at].dominator) dominated.add(at);
    const related = this.picture.edges.filter((edge) => {
      if (value) return edge.value === value;
      return edge.kind === "dominator" ? dominated.has(edge.to) : edge.from === node || edge.to === node;
    });
    setClass(
      view,
      "lb-related",
      withData(
        view,
        "edge",
        related.map((edge) => String(edge.index)),
      ),
    );
    this.viewport.content.classed("lb-focused", related.length > 0);
    lightValues(view, [value]);
    this.describe();
  }

  private describe(): void {
    const { node, value, source } = this.selection;
    const { sources, language } = this.payload;
    if (value) {
      const found = trace(value, this.layout, language);
      showStatus(this.status, `${value}: ${counted(found.uses, "use")}`, sources[found.source ?? source ?? -1]);
    } else if (node !== undefined) {
      const { title, rows } = this.layout.nodes[node];
      showStatus(this.status, title, sources[source ?? rows?.find((row) => row.source !== undefined)?.source ?? -1]);
    } else showStatus(this.status, HINT);
  }

  /** The cluster stays where it is on screen. */
  toggleFold(index: number): void {
    const before = this.shownNode(index);
    if (!before || before.rows) return;
    if (!this.folded.delete(index)) this.folded.add(index);
    this.selection = { ...this.selection, node: index };
    this.draw();
    const [x, y] = this.shownNode(index)?.box ?? before.box;
    this.viewport.panBy(before.box[0] - x, before.box[1] - y);
  }

  private unfoldAround(index: number): void {
    const foldedBefore = this.folded.size;
    const { nodes } = this.layout;
    for (let at = nodes[index].parent; at !== undefined; at = nodes[at].parent) this.folded.delete(at);
    if (this.folded.size !== foldedBefore) this.draw();
  }

  /** Unfolds what hides the node, selects it and brings it into view. */
  goTo(index: number): void {
    this.unfoldAround(index);
    this.select({ node: index });
    const box = this.shownNode(index)?.box;
    if (box) this.reveal(box);
  }

  /** Selects the node that the edge leaves, and brings the label into view. */
  goToLabel(index: number): void {
    const { from, to } = this.layout.edges[index];
    for (const end of [from, to]) this.unfoldAround(end);
    this.select({ node: from });
    const label = this.picture.edges.find((edge) => edge.index === index)?.label;
    if (label) this.reveal(labelBox(label));
  }

  private reveal(box: Box): void {
    this.viewport.reveal(box);
    elementOf(this.root).scrollIntoView({ block: "nearest" });
  }

  /** A selected value stays selected. */
  showFrame(frame: number): void {
    this.frame = frame;
    this.folded = foldedAtFirst(this.layout);
    this.selection = { value: this.selection.value };
    this.matches = [];
    this.draw();
    const visible = this.viewport.visibleBox();
    if (this.picture.nodes.some(({ rows, box }) => rows && overlap(box, visible))) this.viewport.keepOrHome();
    else this.viewport.home();
  }
}
