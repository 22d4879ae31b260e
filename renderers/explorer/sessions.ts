/** A session ties a kernel to a path, and a server does not notice when the file goes. So the page keeps the two in step. */
import { type Session, SessionAPI } from "@jupyterlab/services";
import { KERNEL_NAME } from "../notebook/format.js";
import { isWithin, nameOf } from "../notebook/paths.js";
import { serverSettings, statusOf } from "./connection.js";

/** Those of Lanebook's kernel. A remote server may have others. */
export async function listSessions(): Promise<Session.IModel[]> {
  return (await SessionAPI.listRunning(serverSettings)).filter(({ kernel }) => kernel?.name === KERNEL_NAME);
}

/** The path of a session for a source file's verdicts. Another tab that shows the file must not find it. */
export function verdictsSession(file: string): string {
  return `${file} (verdicts ${crypto.randomUUID().slice(0, 8)})`;
}

export function fileOfSession(path: string): string {
  return path.replace(/ \(verdicts \w+\)$/, "");
}

/** A server that was started anew has another token. */
export async function isTokenRefused(): Promise<boolean> {
  return statusOf(await listSessions().catch((error) => error)) === 403;
}

export async function endSessions(place: string): Promise<void> {
  const sessions = (await listSessions()).filter(({ path }) => isWithin(path, place));
  await Promise.all(sessions.map(({ id }) => SessionAPI.shutdownSession(id, serverSettings)));
}

export async function moveSessions(from: string, to: string): Promise<void> {
  await endSessions(to);
  for (const { id, path: old } of await SessionAPI.listRunning(serverSettings)) {
    const path = to + old.slice(from.length);
    if (isWithin(old, from)) await SessionAPI.updateSession({ id, path, name: nameOf(path) }, serverSettings);
  }
}
