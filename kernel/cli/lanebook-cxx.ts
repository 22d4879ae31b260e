#!/usr/bin/env node
/** `lanebook c++` as one word, for build tools that take only a program's name. */
import { cc } from "./cc.js";
import { reportFailure } from "./errors.js";

process.exitCode = await cc("c++", process.argv.slice(2)).catch(reportFailure);
