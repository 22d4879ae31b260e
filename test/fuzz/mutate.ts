/** A seeded mutation fuzzer for any reader of text. */

/** Returns a function that gives whole numbers below its argument. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
}

const TOKEN = /"[^"\n]*"|[%@^#!]?[\w.$]+|\s+|./gsu;

// biome-ignore format: a list of troublemakers
const oddities = [
  "0", "1", "-1", "65", "4294967296", "9223372036854775807", "-9223372036854775808", "99999999999999999999999", "1.0e999",
  "0x", '""', '"', "\\", "\0", "\r", "\n", "é", "😀", "\ud800", "(", ")", "[", "]", "{", "}", "<", ">", "()", "[]", "{}",
  ",", ":", "=", "?", "*", "%", "@", "constructor", "__proto__",
];

const pick = (items, random) => items[random(items.length)];

/** A token's first character tells its kind; a swap within a kind tends to get past the grammar, to the checks behind it. */
function kindOf(token) {
  if (/^([su]?i|b?f)\d+$|^index$/.test(token)) return "type";
  return /^\d/.test(token) ? "0" : /^\w/.test(token) ? (token.includes(".") ? "." : "a") : token[0];
}

function onTokens(change) {
  return (text, random, donor) => {
    const tokens = text.match(TOKEN) ?? [""];
    let at = random(tokens.length);
    if (tokens[at].trim() === "") at = Math.max(0, at - 1);
    tokens[at] = change(tokens[at], random, donor.match(TOKEN) ?? [""]);
    return tokens.join("");
  };
}

function onLines(change) {
  return (text, random, donor) => {
    const lines = text.split("\n");
    const at = random(lines.length);
    lines[at] = change(lines[at], pick(donor.split("\n"), random));
    return lines.join("\n");
  };
}

/** Changes a bracketed span that holds no other brackets of its kind. */
function onBrackets(change) {
  return (text, random, donor) => {
    const pattern = pick([/\([^()]*\)/g, /\[[^[\]]*\]/g, /\{[^{}]*\}/g, /\w*<[^<>]*>/g], random);
    const span = pick([...text.matchAll(pattern)], random);
    if (!span) return text;
    const changed = change(span[0], pick(donor.match(pattern) ?? [""], random));
    return text.slice(0, span.index) + changed + text.slice(span.index + span[0].length);
  };
}

const swapWithinKind = onTokens((token, random, others) => {
  const alike = others.filter((other) => kindOf(other) === kindOf(token));
  return pick(alike, random) ?? token;
});

const mutations = [
  swapWithinKind,
  swapWithinKind,
  swapWithinKind,
  onTokens(() => ""),
  onTokens((token) => `${token}, ${token}`),
  onTokens((_, random, others) => pick(others, random)),
  onTokens((_, random) => pick(oddities, random)),
  onLines(() => ""),
  onLines((line, other) => `${line}\n${other}`),
  onLines((line) => `${line}\n${line}`),
  onBrackets((_, other) => other),
  onBrackets((_, other) => other),
  onBrackets((span) => span.replace(/([([{<]).*(.)$/s, "$1$2")),
  onBrackets((span) => span.replace(/,[^,]*(.)$/s, "$1")),
  (text, random) => text.slice(0, random(text.length)),
];

/** One of the texts with a change or two, which may borrow from another. */
export function mutate(texts, random) {
  let text = pick(texts, random);
  const donor = random(3) === 0 ? pick(texts, random) : text;
  for (let changes = random(4) === 0 ? 2 : 1; changes > 0; changes--)
    text = pick(mutations, random)(text, random, donor);
  return text;
}

/** Whether the error is a diagnostic that points into its source. */
export function isLocated(error) {
  const isInside = ({ location: { source, line, column } }) =>
    line >= 1 && column >= 1 && column <= (source.text.split("\n")[line - 1]?.length ?? -1) + 1;
  return error.diagnostics?.length > 0 && error.diagnostics.every(isInside);
}

/**
 * Feeds `count` mutants of `texts` to `read`, which may return or throw an error that `isRefusal` allows.
 * A mutant depends only on its seed, so `{ seed, count: 1 }` repeats a failure.
 */
export function fuzz(texts, read, { count, seed: firstSeed = 0, isRefusal = isLocated }) {
  const outcome = { accepted: 0, refused: 0, failures: [] };
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const text = mutate(texts, seededRandom(seed));
    try {
      read(text);
      outcome.accepted++;
    } catch (error) {
      if (isRefusal(error)) outcome.refused++;
      else outcome.failures.push({ seed, text, error });
    }
  }
  return outcome;
}

/** The body of a script `node --import tsx FILE [count] [first seed]`. */
export function fuzzFromCommandLine(run) {
  const [count = 100_000, seed = 0] = process.argv.slice(2).map(Number);
  const { accepted, refused, failures } = run({ count, seed });
  const firstOfEachKind = new Map(
    failures.toReversed().map((failure) => [failure.error.stack.split("\n", 2).join(), failure]),
  );
  for (const failure of firstOfEachKind.values()) console.log(`seed ${failure.seed}: ${failure.error.stack}\n`);
  console.log(`${accepted} accepted, ${refused} refused with a location, ${failures.length} failed`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}
