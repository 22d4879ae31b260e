/** Strings and names. */
import { quote } from "../../../ir/text.js";

/** As LLVM prints it, so that a name can be looked up in LLVM's text. It reads `$` bare, but quotes it. */
export function spellName(name: string): string {
  return /^[-a-zA-Z._][-\w.]*$/.test(name) ? name : quote(name);
}

/** Joins the parts that are there with spaces. */
export function spaced(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

/** Hands out each name once, adding a number where it is taken. */
export class UniqueNames {
  private readonly counts = new Map<string, number>();

  claim(wish: string): string {
    let name = wish;
    for (let count = this.counts.get(wish) ?? 0; this.counts.has(name); name = `${wish}.${count}`) {
      this.counts.set(wish, ++count);
    }
    this.counts.set(name, 0);
    return name;
  }
}
