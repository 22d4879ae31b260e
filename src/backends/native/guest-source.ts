/** The C that serves a module under an emulator. It takes requests on descriptor 3, and answers on 4. */

import { runtimeSource } from "./runtime-source.js";

/** Each request is four words: one of these, and its operands. Each reply is three words. */
export const requests = { allocate: 0, release: 1, write: 2, read: 3, enter: 4 } as const;
/** A reply that is no ending: its other words are a stream and a count of bytes, which follow. */
export const OUTPUT = -100;

/** `entries` are the symbols that can be entered, by their position. */
export function guestSource(entries: readonly string[]): string {
  const declarations = entries.map((name, at) => `void entry${at}(void *, int64_t) __asm__(${JSON.stringify(name)});`);
  return `${runtimeSource}
#include <sys/prctl.h>

${declarations.join("\n")}
static void (*const entries[])(void *, int64_t) = {${entries.map((_, at) => `entry${at},`).join(" ")} 0};

static void take(void *bytes, int64_t count) {
  for (ssize_t done; count > 0; bytes = (char *)bytes + done, count -= done)
    if ((done = read(3, bytes, count)) <= 0) _exit(0);
}

static void give(const void *bytes, int64_t count) {
  for (ssize_t done; count > 0; bytes = (const char *)bytes + done, count -= done)
    if ((done = write(4, bytes, count)) <= 0) _exit(0);
}

static void reply(int64_t first, int64_t second, int64_t third) { give((int64_t[]){first, second, third}, 24); }

static int forward_output(int64_t bytes, int64_t count, int stream) {
  reply(${OUTPUT}, stream, count);
  give((void *)bytes, count);
  return 1;
}

int main(void) {
  // An interrupt kills the process that waits for an endless loop here.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int64_t request[4];;) {
    take(request, sizeof request);
    void *address = (void *)request[1];
    int64_t report[2] = {0};
    switch (request[0]) {
    case ${requests.allocate}: reply((int64_t)lanebook_allocate(request[1], request[2]), 0, 0); break;
    case ${requests.release}: lanebook_release(address); break;
    case ${requests.write}: take(address, request[2]); break;
    case ${requests.read}: give(address, request[2]); break;
    case ${requests.enter}: {
      int ending = lanebook_enter(entries[request[2]], address, request[3], forward_output, report);
      reply(ending, report[0], report[1]);
    }
    }
  }
}
`;
}
