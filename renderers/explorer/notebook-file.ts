/** Keeps a file in step with the page. Each save names the version that it replaces, or the server refuses it. */
import { freeId, type Notebook, serializeNotebook, toNotebook } from "../notebook/format.js";
import { folderOf, nameOf } from "../notebook/paths.js";
import { drive, explain, statusOf } from "./connection.js";
import { toast } from "./dialogs.js";
import { endSessions } from "./sessions.js";

const AUTOSAVE_MS = 1500;
const RETRY_MS = 5000;

/** A notebook, or the bytes of any other file in base64. */
type Content = Notebook | string;

function formOf(content: Content): { type: string; format?: "base64" } {
  return typeof content === "string" ? { type: "file", format: "base64" } : { type: "notebook" };
}

/** A `baseHash` of null says that there must be no such file yet. Returns the new hash. */
export async function writeNotebook(path: string, content: Content, baseHash: string | null): Promise<string | null> {
  const model = { format: "json" as const, ...formOf(content), content, base_hash: baseHash };
  return (await drive.save(path, model)).hash ?? null;
}

/** An earlier notebook of that name may have left a kernel, which the new one must not inherit. */
export async function createNotebook(path: string, content: Notebook): Promise<void> {
  await writeNotebook(path, content, null);
  await endSessions(path);
}

/** Such as `a-copy.ipynb`, or `a-copy-2.ipynb` if that is taken. */
export async function freePath(path: string, word: string): Promise<string> {
  const extension = /\.\w+$/.exec(path)?.[0] ?? "";
  const stemOf = (other: string) => other.slice(0, other.length - extension.length);
  const entries: { path: string }[] = (await drive.get(folderOf(path), { content: true, type: "directory" })).content;
  const taken = entries.flatMap((entry) => (entry.path.endsWith(extension) ? stemOf(entry.path) : []));
  return freeId(`${stemOf(path)}-${word}`, new Set(taken)) + extension;
}

/** Whether the file holds this content, and its hash. */
async function compareWithDisk(path: string, ours: Content): Promise<{ isSame: boolean; hash: string | null }> {
  const { content, hash = null } = await drive.get(path, { ...formOf(ours), content: true, hash: true });
  if (typeof ours === "string") return { isSame: content.replace(/\s/g, "") === ours, hash };
  return { isSame: serializeNotebook(toNotebook(content, path)) === serializeNotebook(ours), hash };
}

export class NotebookFile {
  /** While there is a conflict, nothing is saved. */
  trouble: { readonly kind: "conflict" | "failure"; readonly reason: string; readonly isGone?: boolean } | undefined;
  private edits = 0;
  private savedEdits = 0;
  private timer: number | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(
    public path: string,
    private hash: string | null,
    private readonly content: () => Content,
    private readonly onState: () => void,
    /** Called as a save begins. Its result is called if the save succeeds. */
    private readonly onSave?: () => () => void,
  ) {}

  get isDirty(): boolean {
    return this.edits !== this.savedEdits;
  }

  noteEdit(): void {
    this.edits++;
    this.saveIn(AUTOSAVE_MS);
    this.onState();
  }

  save(): Promise<void> {
    return this.inTurn(async () => {
      if (this.isDirty && this.trouble?.kind !== "conflict") await this.write();
    });
  }

  /** Replaces whatever is on disk now, and keeps that beside it. Only the user may ask for this. */
  overwrite(): Promise<void> {
    return this.inTurn(async () => {
      this.hash = (await this.hashOnDisk()) && (await this.keepTheirs());
      this.edits++;
      await this.write();
    });
  }

  /** Finds a change on disk before a save would. */
  watch(): Promise<void> {
    return this.inTurn(() => this.lookForConflict());
  }

  close(): void {
    this.isClosed = true;
  }

  /** Requests about the file take turns, or one would mistake another's write for a stranger's. */
  inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.turn.then(() => (this.isClosed ? undefined : work())).finally(this.onState);
    this.turn = done.catch(() => undefined);
    return done;
  }

  private saveIn(milliseconds: number): void {
    this.timer ??= window.setTimeout(() => {
      this.timer = undefined;
      this.save();
    }, milliseconds);
  }

  private async write(): Promise<void> {
    const onSaved = this.beginSave();
    try {
      onSaved(await writeNotebook(this.path, this.content(), this.hash));
    } catch (error) {
      if (statusOf(error) === 409) await this.lookForConflict();
      else this.trouble = { kind: "failure", reason: explain(error) };
      this.saveIn(RETRY_MS);
    }
  }

  private async lookForConflict(): Promise<void> {
    const hash = await this.hashOnDisk().catch(() => undefined);
    if (hash === undefined) return;
    if (hash === this.hash) {
      if (this.trouble?.kind !== "conflict") return;
      this.trouble = undefined;
      this.saveIn(0);
    } else if (hash === null || !(await this.acceptSameContent())) {
      const reason = `${this.path} was ${hash === null ? "moved or deleted" : "changed"} since it was read`;
      this.trouble = { kind: "conflict", reason, isGone: hash === null };
    }
  }

  /** As bytes, since it may be damaged. Returns the hash of what was kept. */
  private async keepTheirs(): Promise<string | null> {
    const { content, hash } = await drive.get(this.path, { type: "file", format: "base64", content: true, hash: true });
    const copy = await freePath(this.path, "replaced");
    await writeNotebook(copy, content, null);
    toast(`What was on disk is kept as ${nameOf(copy)}.`);
    return hash ?? null;
  }

  /** The result is called with the hash of a file that holds what the page holds now. */
  private beginSave(): (hash: string | null) => void {
    const { edits } = this;
    const onSaved = this.onSave?.();
    return (hash) => {
      this.hash = hash;
      this.savedEdits = edits;
      this.trouble = undefined;
      onSaved?.();
    };
  }

  /** Another tab may have saved the same run, or a save of ours may have landed unheard. That is no conflict. */
  private async acceptSameContent(): Promise<boolean> {
    const onSaved = this.beginSave();
    const disk = await compareWithDisk(this.path, structuredClone(this.content())).catch(() => undefined);
    if (disk?.isSame) onSaved(disk.hash);
    return disk?.isSame ?? false;
  }

  private async hashOnDisk(): Promise<string | null> {
    try {
      return (await drive.get(this.path, { content: false, hash: true })).hash ?? null;
    } catch (error) {
      if (statusOf(error) === 404) return null;
      throw error;
    }
  }
}
