let edits = 0;

/** Grows with every change of any op: its place, an operand or an attribute. What was computed before is then stale. */
export const editCount = (): number => edits;

export function noteEdit(): void {
  edits++;
}

/** Remembers what `compute` gives for each key, until the next edit. */
export function cachedUntilEdit<Key, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const known = new Map<Key, Result>();
  let validAt = edits;
  return (key) => {
    if (validAt !== edits && known.size > 0) known.clear();
    validAt = edits;
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Result;
  };
}
