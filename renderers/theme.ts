/** Colours by role, light then dark. The signals are blue, orange and purple, and each also has a shape or a word. */
const palette = {
  paper: ["#ffffff", "#16191f"],
  panel: ["#f3f5f8", "#222731"],
  card: ["#ffffff", "#1c212a"],
  border: ["#c5ccd6", "#444d5c"],
  ink: ["#1d2430", "#dde3ec"],
  muted: ["#5d6877", "#97a2b3"],
  line: ["#66717f", "#8c97a8"],

  keyword: ["#7b3db5", "#c9a2f2"],
  type: ["#0b7268", "#63cdbf"],
  value: ["#1257a8", "#86baf7"],
  symbol: ["#8a5200", "#e8bb72"],
  number: ["#b03f0c", "#f5a273"],
  string: ["#466d12", "#add07a"],
  comment: ["#687382", "#8d98a9"],

  blue: ["#0a68b4", "#6cb4f5"],
  blueTint: ["#e3effb", "#1b324b"],
  orange: ["#bb4d00", "#f59a57"],
  orangeTint: ["#fdecdd", "#46291a"],
  purple: ["#8a45b0", "#cb9bea"],
  purpleTint: ["#f3eafa", "#352645"],
  teal: ["#00776b", "#55c9ba"],
  tealTint: ["#e0f4f1", "#173936"],
  loop: ["#f3f8fd", "#182331"],
  replicate: ["#fff8f1", "#29211d"],
  branch: ["#fbf8fe", "#221e2c"],
  /** From cold to hot. Ink can be read on each. */
  heat0: ["#fff9e3", "#2a2a22"],
  heat1: ["#ffeab0", "#463c1c"],
  heat2: ["#ffcc80", "#6a4715"],
  heat3: ["#ffa463", "#8f4317"],
  heat4: ["#f97558", "#b32a20"],
  red: ["#c21f12", "#ff6f5e"],
  mark: ["#ffe27a", "#6b5600"],
} as const;

export type Role = keyof typeof palette;
export type Hue = "blue" | "orange" | "purple" | "teal";

export function fixedColor(role: Role, theme: "light" | "dark" = "light"): string {
  return palette[role][theme === "light" ? 0 : 1];
}

/** Follows the `color-scheme` that the element inherits. */
export function cssColor(role: Role): string {
  return `light-dark(${palette[role].join(", ")})`;
}

export function tint(hue: Hue | undefined): Role {
  return hue ? `${hue}Tint` : "panel";
}

/** The `--lb-` variables that a live view is painted with. */
export function colorVariables(): string {
  return (Object.keys(palette) as Role[]).map((role) => `--lb-${role}: ${cssColor(role)};`).join(" ");
}
