/** The numbers from 0 up to, and not including, `count`. */
export function range(count: number): number[] {
  return Array.from({ length: count }, (_, position) => position);
}
