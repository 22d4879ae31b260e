/** The browser's way in: the explorer, the JupyterLab extension and reports all draw outputs with `renderPayload`. */

import { select } from "d3";
import type * as z from "zod";
import { asmPicture, drawAsm } from "./draw/asm.js";
import { drawBench } from "./draw/bench.js";
import type { Html } from "./draw/canvas.js";
import { drawLanes } from "./draw/lanes.js";
import { lanesPicture } from "./draw/lanes-picture.js";
import { drawListing } from "./draw/listing.js";
import { drawLoops, loopsCaption } from "./draw/loops.js";
import { diffPicture, drawDiff } from "./draw/panes.js";
import { drawProfile } from "./draw/profile.js";
import { drawRoofline } from "./draw/roofline.js";
import { drawSweep } from "./draw/sweep.js";
import { drawTable } from "./draw/table.js";
import { mountGraph } from "./interact/graph-view.js";
import { mountPanel } from "./interact/panel.js";
import { mountPasses } from "./interact/passes-view.js";
import { addStyles } from "./interact/styles.js";
import { graphPayload } from "./payloads/graph.js";
import { asmPayload, profilePayload } from "./payloads/machine-code.js";
import { benchPayload, lanesPayload, rooflinePayload, sweepPayload } from "./payloads/measurements.js";
import { mimeType, type PayloadKind, payloadKinds } from "./payloads/mime.js";
import { passesPayload } from "./payloads/passes.js";
import { diffPayload, listingPayload, loopsPayload, tablePayload } from "./payloads/text.js";

export { listenForOutputKeys } from "./interact/output-keys.js";

type Mount = (data: unknown, host: HTMLElement) => boolean;

function validated<Payload>(schema: z.ZodType<Payload>, mount: (payload: Payload, root: Html) => void): Mount {
  return (data, host) => {
    const parsed = schema.safeParse(data, { jitless: true });
    if (!parsed.success) return false;
    addStyles(host.ownerDocument);
    const before = [...host.childNodes];
    host.replaceChildren();
    try {
      mount(parsed.data, select<HTMLElement, unknown>(host).append<HTMLElement>("div").attr("class", "lb-view"));
      return true;
    } catch (error) {
      // A payload can be well-formed and still make no sense. Its static form may do.
      console.warn(error);
      host.replaceChildren(...before);
      return false;
    }
  };
}

function titled(command: string): (payload: { title: string }) => string {
  return ({ title }) => `%${command} ${title}`;
}

const mounts: Record<PayloadKind, Mount> = {
  graph: validated(graphPayload, mountGraph),
  passes: validated(passesPayload, mountPasses),
  listing: validated(listingPayload, mountPanel(drawListing)),
  table: validated(tablePayload, mountPanel(drawTable)),
  loops: validated(loopsPayload, mountPanel(drawLoops, { caption: loopsCaption })),
  bench: validated(benchPayload, mountPanel(drawBench, { caption: titled("bench") })),
  sweep: validated(
    sweepPayload,
    mountPanel(drawSweep, { caption: ({ title, axis }) => `%sweep ${title} over ${axis}` }),
  ),
  lanes: validated(
    lanesPayload,
    mountPanel(drawLanes, { caption: titled("lanes"), figure: "table", picture: lanesPicture, keepsOrder: true }),
  ),
  diff: validated(diffPayload, mountPanel(drawDiff, { caption: titled("diff"), picture: diffPicture })),
  asm: validated(asmPayload, mountPanel(drawAsm, { caption: titled("asm"), picture: asmPicture })),
  profile: validated(profilePayload, mountPanel(drawProfile, { caption: titled("profile") })),
  roofline: validated(rooflinePayload, mountPanel(drawRoofline, { caption: titled("roofline") })),
};

/** Draws into `host`. For a foreign type or a payload that cannot be drawn it returns false and leaves `host` as it was. */
export function renderPayload(type: string, data: unknown, host: HTMLElement): boolean {
  const kind = payloadKinds.find((candidate) => mimeType(candidate) === type);
  return kind !== undefined && mounts[kind](data, host);
}
