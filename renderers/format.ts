/** Numbers and counts as every form of an output spells them. */

export function formatNumber(value: number): string {
  return Number.isInteger(value) || Math.abs(value) >= 1000 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
}

const TIME_UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
] as const;

export function formatTime(nanoseconds: number): string {
  const [scale, unit] = TIME_UNITS.find(([least]) => nanoseconds >= least) ?? [1, "ns"];
  return `${formatNumber(nanoseconds / scale)} ${unit}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

const BYTE_UNITS = [
  [2 ** 30, "GiB"],
  [2 ** 20, "MiB"],
  [2 ** 10, "KiB"],
] as const;

export function formatBytes(bytes: number): string {
  const [scale, unit] = BYTE_UNITS.find(([least]) => bytes >= least) ?? [1, "B"];
  return `${formatNumber(bytes / scale)} ${unit}`;
}

export function formatPercent(share: number): string {
  return `${(100 * share).toFixed(Math.abs(share) < 0.0995 ? 1 : 0)}%`;
}

export const formatCount = (count: number): string => Math.round(count).toLocaleString("en");
