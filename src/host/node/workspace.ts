/** Temporary folders that go away even if this process is killed. */
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The shell's input ends when this process closes it or dies. A compiler may still be writing, hence the second try. */
const KEEPER = 'PATH=$PATH:/usr/bin:/bin; read _; rm -rf "$FOLDER" || { sleep 1; rm -rf "$FOLDER"; }';

export interface Workspace {
  readonly folder: string;
  remove(): void;
}

export function createWorkspace(): Workspace {
  const folder = mkdtempSync(join(tmpdir(), "lanebook-"));
  const keeper = spawn("/bin/sh", ["-c", KEEPER], {
    env: { ...process.env, FOLDER: folder },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Windows has no such shell, so there only `remove` cleans up.
  keeper.on("error", () => {});
  return {
    folder,
    remove() {
      try {
        rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
      } finally {
        keeper.stdin?.destroy();
      }
    },
  };
}

export async function inWorkspace<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const { folder, remove } = createWorkspace();
  try {
    return await work(folder);
  } finally {
    remove();
  }
}
