import type { Location } from "../ir/location.js";

/** One reason why a loop stays scalar. */
export interface Blocker {
  /** Stable, for scripts: `dependence`, `call`, `float-order`. */
  readonly code: string;
  readonly message: string;
  readonly location: Location;
  /** The other end of a dependence. */
  readonly other?: Location;
  /** The change that would lift it. */
  readonly remedy?: string;
}
