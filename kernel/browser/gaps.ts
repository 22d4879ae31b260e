/** What Node has everywhere, and a browser does not. */

// A page from a plain `http:` host has no `randomUUID`. Ours need only be unique.
const randomHex = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(16)).join("-");
Object.assign(crypto, { randomUUID: crypto.randomUUID?.bind(crypto) ?? randomHex });

// Without a `document`, ELK takes the worker for its own, and answers the kernel's messages.
if (!("document" in globalThis)) Object.assign(globalThis, { document: {} });
