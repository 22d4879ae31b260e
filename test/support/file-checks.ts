/** The CHECK lines of a file test: a small FileCheck. Runs of spaces match any run, and `{{...}}` holds a regex. */

const escapeRegex = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function toRegex(pattern) {
  const pieces = pattern.split(/\{\{(.*?)\}\}(?!\})/);
  const spelled = pieces.map((piece, at) => (at % 2 === 1 ? `(?:${piece})` : escapeRegex(piece).replace(/ +/g, " +")));
  return new RegExp(spelled.join(""));
}

/** Matches `checks` against `lines` in order, each on a later line than the last. Returns the first that fails. */
function matchSection(checks, lines) {
  let next = 0;
  let forbidden = [];
  const findForbidden = (end) =>
    forbidden.find(({ text }) => lines.slice(next, end).some((line) => toRegex(text).test(line)));
  for (const check of checks) {
    if (check.kind === "CHECK-NOT") {
      forbidden.push(check);
      continue;
    }
    const regex = toRegex(check.text);
    const found = lines.findIndex((line, at) => at >= next && regex.test(line));
    if (found < 0 || (check.kind === "CHECK-NEXT" && found !== next)) return check;
    if (findForbidden(found)) return findForbidden(found);
    [next, forbidden] = [found + 1, []];
  }
  return findForbidden(lines.length);
}

/** The first check that `output` fails. A CHECK-LABEL starts a section, which the checks before it cannot reach. */
export function failedCheck(checks, output) {
  const lines = output.split("\n");
  let [section, start, searchFrom] = [[], 0, 0];
  for (const check of checks) {
    if (check.kind === "CHECK-LABEL") {
      const end = lines.findIndex((line, at) => at >= searchFrom && toRegex(check.text).test(line));
      const failed = end < 0 ? check : matchSection(section, lines.slice(start, end));
      if (failed) return failed;
      [section, start, searchFrom] = [[], end, end + 1];
    }
    section.push(check);
  }
  return matchSection(section, lines.slice(start));
}
