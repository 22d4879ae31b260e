/** Keeps a file in step with the page. Each save names the version that it replaces, or the server refuses it. */
import { type Notebook, serializeNotebook, toNotebook } from "../notebook/format.js";
import { drive, explain, statusOf } from "./connection.js";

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

/** Whether the file holds this content, and its hash. */
async function compareWithDisk(path: string, ours: Content): Promise<{ isSame: boolean; hash: string | null }> {
  const { content, hash = null } = await drive.get(path, { ...formOf(ours), content: true, hash: true });
  if (typeof ours === "string") return { isSame: content.replace(/\s/g, "") === ours, hash };
  return { isSame: serializeNotebook(toNotebook(content, path)) === serializeNotebook(ours), hash };
}

export class NotebookFile {
  /** While there is a conflict, nothing is saved. */
  trouble: { readonly kind: "conflict" | "failure"; readonly reason: string } | undefined;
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

  /** Replaces whatever is on disk now. Only the user may ask for this. */
  overwrite(): Promise<void> {
    return this.inTurn(async () => {
      this.hash = await this.hashOnDisk();
      this.edits++;
      await this.write();
    });
  }

  /** Finds a change on disk before a save would. */
  watch(): Promise<void> {
    return this.inTurn(async () => {
      const hash = await this.hashOnDisk().catch(() => this.hash);
      if (hash !== this.hash && (await this.acceptSameContent())) return;
      if (hash !== this.hash) {
        const reason = `${this.path} was ${hash === null ? "moved or deleted" : "changed"} since it was read`;
        this.trouble = { kind: "conflict", reason };
      } else if (this.trouble?.kind === "conflict") {
        this.trouble = undefined;
        this.saveIn(0);
      }
    });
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
      const isConflict = statusOf(error) === 409;
      if (isConflict && (await this.acceptSameContent())) return;
      this.trouble = { kind: isConflict ? "conflict" : "failure", reason: explain(error) };
      this.saveIn(RETRY_MS);
    }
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
