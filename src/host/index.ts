/** The host in use. A bundle for another engine puts a file of its own in the place of this one. */
export { nodeHost as host } from "./node/index.js";
