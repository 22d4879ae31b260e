/** `lanebook survey` */

import { existsSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, relative } from "node:path";
import { counted } from "../../renderers/format.js";
import { kindOfPath } from "../../src/api/languages.js";
import { host } from "../../src/host/index.js";
import { range } from "../../src/ir/lists.js";
import { unknownLocation } from "../../src/ir/location.js";
import { readProject } from "../language/project.js";
import { readRecording } from "../measure/profile-file.js";
import { surveyPage } from "../survey/page.js";
import { type Answer, runTask, type Task } from "../survey/task.js";
import { InputError } from "./errors.js";
import { writeText } from "./input.js";

interface SurveyFlags {
  readonly project: string;
  readonly profile?: string;
  readonly output: string;
}

const sizeOf = ({ file }: Task): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** The largest files start first, so that no core is left alone with one at the end. */
async function runAll(tasks: readonly Task[]): Promise<Map<Task, Answer>> {
  const waiting = tasks.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  const answers = new Map<Task, Answer>();
  const work = async (): Promise<void> => {
    for (let task = waiting.pop(); task; task = waiting.pop()) {
      const answer = await runTask(task);
      answers.set(task, answer);
      const { loops, failure, isReused } = answer;
      const outcome = failure
        ? `failed: ${failure.split("\n")[0]}`
        : `${counted(loops.length, "loop")}${isReused ? ", unchanged" : ""}`;
      console.error(`[${answers.size}/${tasks.length}] ${relative(".", task.file)}: ${outcome}`);
    }
  };
  await Promise.all(range(availableParallelism()).map(work));
  return new Map([...answers].sort(([a], [b]) => tasks.indexOf(a) - tasks.indexOf(b)));
}

export async function survey({ project, profile: profilePath, output }: SurveyFlags): Promise<void> {
  if (!existsSync(dirname(output))) throw new InputError(`there is no folder ${dirname(output)}`);
  const profile = profilePath === undefined ? undefined : await readRecording(profilePath);
  const tasks = (await readProject(project)).flatMap((command): Task[] => {
    const language = kindOfPath(command.file);
    return language === "c" || language === "cpp" ? [{ ...command, language }] : [];
  });
  if (tasks.length === 0) throw new InputError(`the compile_commands.json of ${project} has no file of C or C++`);
  const clang = host.compiler("clang", unknownLocation).version;
  const answers = await runAll(tasks);
  const loops = [...answers.values()].flatMap((answer) => answer.loops);
  const failures = [...answers].flatMap(([{ file }, { failure }]) => (failure ? [{ file, reason: failure }] : []));
  await writeText(await surveyPage({ folder: project, files: tasks.length, loops, failures, profile, clang }), {
    output,
  });
  if (output !== "-") console.error(`wrote ${output}`);
  if (failures.length === tasks.length) throw new InputError("no file could be examined");
}
