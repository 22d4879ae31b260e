/** Every output is one payload in four forms: versioned JSON, HTML, SVG where it is a picture, and text. */

export type MimeBundle = Record<string, unknown>;

// biome-ignore format: a list of names
export const payloadKinds = [
  "graph", "passes", "listing", "table", "loops", "bench", "sweep", "lanes", "diff", "asm", "profile", "roofline",
] as const;

export type PayloadKind = (typeof payloadKinds)[number];

/** The version is part of the type, and of the payload. A change that old readers cannot take needs a new one. */
export function mimeType(kind: PayloadKind): string {
  return `application/vnd.lanebook.${kind}.v1+json`;
}

export const mimeTypes = payloadKinds.map(mimeType);
