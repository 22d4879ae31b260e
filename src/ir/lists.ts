/** The numbers from 0 up to, and not including, `count`. */
export function range(count: number): number[] {
  return Array.from({ length: count }, (_, position) => position);
}

export const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

/** 0 for none. */
export const largest = (numbers: readonly number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);

/** Computes the result once for each key, for as long as the key lives. */
export function memoized<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const known = new WeakMap<Key, Result>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Result;
  };
}

/** Adds an item to the list under a key. */
export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** What the map has under the key, where it is first put if it is missing. */
export function getOrAdd<Key, Item>(map: Map<Key, Item>, key: Key, make: () => Item): Item {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Item;
}

export function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, position) => item === b[position]);
}

/** The seeds and all that `next` leads to from them, nearest first. */
export function reachable<T>(seeds: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const reached = new Set(seeds);
  for (const item of reached) for (const other of next(item)) reached.add(other);
  return reached;
}
