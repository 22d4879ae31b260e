/** Importing this file defines every op. */
import "./structural/index.js";
import "./arithmetic/index.js";
import "./llvm/index.js";
