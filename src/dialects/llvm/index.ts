import "./alias-tags.js";
import "./symbol-ops.js";
import "./memory-ops.js";
import "./value-ops.js";
import "./instruction-ops.js";
import "./kept.js";
import "./structured-gep.js";
