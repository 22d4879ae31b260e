import { spawnSync } from "node:child_process";
import type { Cache } from "../host.js";
import { files } from "./files.js";

const LINUX_CACHES = "/sys/devices/system/cpu/cpu0/cache";
const MOST_LISTED = 6;

function onLinux(): Cache[] {
  return Array.from({ length: MOST_LISTED }).flatMap((_, index) => {
    const field = (name: string): string => files.textAt(`${LINUX_CACHES}/index${index}/${name}`)?.trim() ?? "";
    const kilobytes = Number.parseInt(field("size"), 10);
    return field("type") === "Instruction" ? [] : [{ name: `L${field("level")}`, bytes: 1024 * kilobytes }];
  });
}

function onMacOS(): Cache[] {
  return ["l1dcachesize", "l2cachesize", "l3cachesize"].map((key, index) => ({
    name: `L${index + 1}`,
    bytes: Number(spawnSync("sysctl", ["-n", `hw.${key}`], { encoding: "utf8" }).stdout),
  }));
}

export const caches = (): Cache[] =>
  (process.platform === "darwin" ? onMacOS() : onLinux()).filter(({ bytes }) => bytes > 0);
