/** The host in use. A bundle for browsers takes each `NAME.browser.ts` in the place of `NAME.ts`. */
export { nodeHost as host } from "./node/index.js";
