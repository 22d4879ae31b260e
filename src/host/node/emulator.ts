/** Runs a program of another architecture under qemu-user, and talks to it through two pipes that block. */

import { spawn, spawnSync } from "node:child_process";
import { closeSync, openSync, readSync, writeSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import which from "which";
import type { Emulator, Guest } from "../host.js";
import { findClang } from "./clang.js";

/** Node's own pipes never block, and a call of compiled code must. Gives the end for the guest, and ours. */
function openPipe(path: string, ours: "r" | "w"): [theirs: number, ours: number] {
  spawnSync("mkfifo", [path]);
  const both = openSync(path, "r+");
  const ends: [number, number] = [openSync(path, ours === "r" ? "w" : "r"), openSync(path, ours)];
  closeSync(both);
  return ends;
}

function start(qemu: string, args: readonly string[], folder: string): Guest {
  const [theirInput, requests] = openPipe(join(folder, "requests"), "w");
  const [theirOutput, replies] = openPipe(join(folder, "replies"), "r");
  const log = openSync(join(folder, "log"), "w+");
  const child = spawn(qemu, args, { stdio: ["ignore", "ignore", log, theirInput, theirOutput] });
  child.unref();
  for (const end of [theirInput, theirOutput]) closeSync(end);
  return {
    send(bytes) {
      try {
        for (let sent = 0; sent < bytes.length; ) sent += writeSync(requests, bytes, sent);
      } catch (error) {
        // The next `receive` says that it has ended.
        if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
      }
    },
    receive(bytes) {
      for (let taken = 0; taken < bytes.length; ) {
        const count = readSync(replies, bytes, taken, bytes.length - taken, null);
        if (count === 0) return false;
        taken += count;
      }
      return true;
    },
    end() {
      child.kill("SIGKILL");
      const printed = Buffer.alloc(1024);
      const length = readSync(log, printed, 0, printed.length, 0);
      for (const descriptor of [requests, replies, log]) closeSync(descriptor);
      return printed.toString("utf8", 0, length).trim();
    },
  };
}

export function emulatorFor(triple: string): Emulator {
  const qemu = which.sync(`qemu-${triple.split("-")[0]}`, { nothrow: true });
  const clang = findClang();
  const finds = (flag: string): boolean =>
    clang !== undefined && isAbsolute(spawnSync(clang, [`--target=${triple}`, flag], { encoding: "utf8" }).stdout);
  return {
    has: {
      qemu: qemu !== null,
      linker: finds("-print-prog-name=ld.lld"),
      sysroot: finds("-print-file-name=libc.a") && finds("-print-file-name=crtbeginT.o"),
    },
    start: (args, folder) => start(qemu ?? "qemu", args, folder),
  };
}
