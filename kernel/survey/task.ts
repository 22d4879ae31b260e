/** What passes between a survey and the process that examines one of its files. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { CompileCommand } from "../language/project.js";
import { nodeArguments } from "../package.js";
import type { SurveyedLoop } from "./examine.js";

export interface Task extends CompileCommand {
  readonly language: "c" | "cpp";
}

export interface Answer {
  readonly loops: readonly SurveyedLoop[];
  readonly isReused?: boolean;
  readonly failure?: string;
}

export async function runTask(task: Task): Promise<Answer> {
  const child = spawn(process.execPath, nodeArguments("survey/main"));
  child.stdin.on("error", () => {}).end(JSON.stringify(task));
  const [[code, signal], output, errors] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  if (code === 0) return JSON.parse(output);
  const cause = /heap out of memory/.test(errors) ? "ran out of memory" : `ended with ${signal ?? `code ${code}`}`;
  return { loops: [], failure: `the process that examined it ${cause}` };
}
