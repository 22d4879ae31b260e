/**
 * The runs that a page asked for, kept with their outputs until a page says that it has saved them.
 *
 * A page sends all its cells at once, so the kernel's queue is the only one, and both outlive the page:
 *
 *   first page    executes A, and B after A; is closed while A runs
 *   second page   asks for the list: A is running, with its outputs so far, and B waits
 *                 follows both from there, saves the notebook, and has them forgotten
 *
 * The list is published among the outputs, so each output is either in it or comes after it.
 */
import * as z from "zod";
import {
  advance,
  hasFailed,
  newRun,
  type Run,
  type RunsRequest,
  type RunTag,
} from "../../renderers/notebook/execution.js";
import type { Fields, Message } from "./messages.js";

const ids = z.array(z.string()).optional();
const runsRequest: z.ZodType<RunsRequest> = z.object({ skip: ids, forget: ids, list: z.boolean().optional() });
const runTag: z.ZodType<RunTag> = z.object({ cellId: z.string(), after: z.string().optional() });

export class Journal {
  private readonly entries = new Map<string, { readonly run: Run; readonly after?: string; isSkipped?: boolean }>();
  /** The runs that failed, and those that waited behind them. A request may arrive long after the one that it follows. */
  private readonly broken = new Set<string | undefined>();

  noteRequest({ header, metadata, content }: Message): void {
    if (header.msg_type !== "execute_request" || !metadata?.lanebook_run) return;
    const { data: tag } = runTag.safeParse(metadata.lanebook_run);
    if (!tag) return;
    this.entries.set(header.msg_id, { run: newRun(header.msg_id, tag.cellId, String(content.code)), after: tag.after });
  }

  notePublished(message: Message): void {
    const entry = this.entries.get(message.parent_header.msg_id);
    if (!entry) return;
    const { run, after } = entry;
    advance(run, message);
    if (run.phase === "waiting" || run.phase === "running") return;
    if (hasFailed(run) || this.broken.has(after)) this.broken.add(run.id);
    if (run.phase === "dropped") this.entries.delete(run.id);
    else this.forget((other) => other !== run && other.cellId === run.cellId);
  }

  isCalledOff({ header }: Message): boolean {
    const entry = this.entries.get(header.msg_id);
    return entry !== undefined && (entry.isSkipped === true || this.broken.has(entry.after));
  }

  /** Returns what to publish, if anything. */
  answer(content: Fields): Fields | undefined {
    const { skip = [], forget = [], list } = runsRequest.safeParse(content).data ?? {};
    for (const [id, entry] of this.entries) entry.isSkipped ||= skip.includes(id);
    this.forget(({ id }) => forget.includes(id));
    return list ? { runs: Array.from(this.entries.values(), ({ run }) => structuredClone(run)) } : undefined;
  }

  private forget(isDone: (run: Run) => boolean): void {
    for (const { run } of this.entries.values()) if (run.phase === "ended" && isDone(run)) this.entries.delete(run.id);
  }
}
