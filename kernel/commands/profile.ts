import { profileCall } from "../measure/profile.js";
import { profileOfProgram, readRecording } from "../measure/profile-file.js";
import { profileView } from "../views/index.js";
import { type Invocation, resolveWord } from "../workspace/invocation.js";
import { readCall } from "../workspace/subject.js";

export default async function profile(invocation: Invocation): Promise<void> {
  const { operands, options, workspace } = invocation;
  if (!operands.atEnd && !operands.sees("@")) {
    const at = operands.rest;
    const path = resolveWord(operands.string() ?? operands.match(/.+/sy)?.trim() ?? "", at, workspace.state);
    operands.expectEnd();
    return workspace.show(profileView(await profileOfProgram(await readRecording(path), path)));
  }
  const call = await readCall(invocation);
  operands.expectEnd();
  const progress = workspace.progress();
  progress.report(`${call.text}: compiling`);
  progress.finish(profileView(await profileCall(call, options, progress)));
}
