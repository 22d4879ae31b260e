/** Something that a counted loop does only in its first or last few iterations. */
export interface EndEffect {
  /** The iterations at the start and at the end that must run as they were written. */
  readonly head: number;
  readonly tail: number;
  /** Changes the loop, which is right once it runs none of those. */
  remove(): void;
}
