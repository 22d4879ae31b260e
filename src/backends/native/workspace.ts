/** A temporary folder that goes away even if this process is killed. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";

/** The shell's input ends when this process closes it or dies. A compiler may still be writing, hence the second try. */
const KEEPER =
  'PATH=$PATH:/usr/bin:/bin; d=$(mktemp -d "$1/lanebook-XXXXXX") || exit; trap "" PIPE; echo "$d"; read _; rm -rf "$d" || { sleep 1; rm -rf "$d"; }';

export async function inWorkspace<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const keeper = spawn("/bin/sh", ["-c", KEEPER, "sh", tmpdir()], {
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  await once(keeper.stdout, "readable");
  const folder: string | undefined = keeper.stdout.read()?.toString().trimEnd();
  keeper.stdout.destroy();
  if (!folder) throw new Error(`cannot create a temporary folder in ${tmpdir()}`);
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
    keeper.stdin.end();
  }
}
