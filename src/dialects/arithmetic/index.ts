/** The `arith`, `math`, `index` and `ub` dialects, and the lanewise intrinsics of LLVM. */
import "./integers.js";
import "./floats.js";
import "./casts.js";
import "./values.js";
