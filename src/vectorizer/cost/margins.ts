/** The estimates are rough, so a change is made only if it is estimated to take no more than this share of the time. */
const MARGINS = {
  /** A wider or longer vector loop is more code, and leaves more to the remainder. */
  longer: 0.975,
  /** A vector loop in place of a scalar one, or an outer loop in place of those within it. */
  vectorize: 0.9,
  /** The parts of a peeled or distributed loop start more often, and may walk memory more than once. */
  split: 0.8,
  /** Around a serial chain, lanes move between vectors and scalars, which is priced only roughly. */
  serial: 0.7,
};

/** The cost below which the change is worth making, given the cost without it. */
export const costToBeat = (change: keyof typeof MARGINS, cost: number): number => MARGINS[change] * cost;

/** The share of the time that the change must save, in words. */
export const savingFor = (change: keyof typeof MARGINS): string => `${Math.round(1000 * (1 - MARGINS[change])) / 10}%`;
