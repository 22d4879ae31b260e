/** The C that runs a loaded module: it times calls, passes on what they print, and catches their faults. */

/** What `lanebook_enter` gives. A positive number is a signal. */
export const endings = { returned: 0, stopped: -1, exited: -2, outputRefused: -3 } as const;

export const RUNTIME_PREFIX = "lanebook_";

/** Of the stack that koffi runs calls on. The program gets half; the rest is a guard, since a frame may be large. */
export const STACK_SIZE = 16 * 2 ** 20;

export const runtimeSource = String.raw`
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

typedef int (*Writer)(int64_t bytes, int64_t count);
static _Thread_local struct { sigjmp_buf exit; Writer write; int64_t *report; } call;

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
enum { FAULTS = sizeof faults / sizeof *faults };
static void on_fault(int signal) { siglongjmp(call.exit, signal); }

// The report is the time taken, or the place where the program stopped and its exit status.
int lanebook_enter(void (*entry)(void *, int64_t), void *slots, int64_t repeats, Writer write, int64_t *report) {
  // The handler has its own stack, so that it also runs when the program's has overflowed.
  static char spare[1 << 16];
  stack_t stack = {.ss_sp = spare, .ss_size = sizeof spare}, saved_stack;
  struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, saved[FAULTS];
  sigaltstack(&stack, &saved_stack);
  for (int i = 0; i < FAULTS; i++) sigaction(faults[i], &action, &saved[i]);
  size_t guard_size = ${STACK_SIZE} / 2 - (1 << 18);
  void *guard = (void *)((((uintptr_t)&stack - ${STACK_SIZE} / 2) & -(uintptr_t)(1 << 16)) - guard_size);
  mprotect(guard, guard_size, PROT_NONE);
  call.write = write;
  call.report = report;
  #ifdef __PKU__
  // A signal resets the protection keys, and V8 needs its own to read wasm code.
  unsigned keys = __builtin_ia32_rdpkru();
#endif
  int ending = sigsetjmp(call.exit, 1);
#ifdef __PKU__
  __builtin_ia32_wrpkru(keys);
#endif
  if (ending == ${endings.returned}) {
    // The loop is here, where the compiler of the entry cannot see that the calls are all the same.
    int64_t start = nanoseconds();
    for (int64_t i = 0; i < repeats; i++) entry(slots, 1);
    report[0] = nanoseconds() - start;
  }
  for (int i = 0; i < FAULTS; i++) sigaction(faults[i], &saved[i], 0);
  sigaltstack(&saved_stack, 0);
  mprotect(guard, guard_size, PROT_READ | PROT_WRITE);
  return ending;
}

void lanebook_stop(int site) {
  call.report[0] = site;
  siglongjmp(call.exit, ${endings.stopped});
}

void lanebook_exit(int site, int status) {
  call.report[0] = site;
  call.report[1] = status;
  siglongjmp(call.exit, ${endings.exited});
}

int lanebook_printf(const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text;
  int count = vasprintf(&text, format, args);
  va_end(args);
  if (count < 0) return count;
  int is_taken = call.write((int64_t)text, count);
  free(text);
  if (!is_taken) siglongjmp(call.exit, ${endings.outputRefused});
  return count;
}

int lanebook_puts(const char *text) { return lanebook_printf("%s\n", text); }
int lanebook_putchar(int byte) { return lanebook_printf("%c", byte), byte & 255; }
void lanebook_printI64(long long value) { lanebook_printf("%lld", value); }
void lanebook_printU64(long long value) { lanebook_printf("%llu", value); }
void lanebook_printF32(float value) { lanebook_printf("%g", value); }
void lanebook_printF64(double value) { lanebook_printf("%g", value); }
void lanebook_printString(const char *text) { lanebook_printf("%s", text); }
void lanebook_printOpen(void) { lanebook_printf("( "); }
void lanebook_printClose(void) { lanebook_printf(" )"); }
void lanebook_printComma(void) { lanebook_printf(", "); }
void lanebook_printNewline(void) { lanebook_printf("\n"); }
void lanebook_printFlops(double flops) {}
double lanebook_rtclock(void) { return nanoseconds() * 1e-9; }

void *lanebook_allocate(size_t size, size_t alignment) {
  void *address;
  return posix_memalign(&address, alignment, size + 1) == 0 ? address : 0;
}

void lanebook_release(void *address) { free(address); }
`;
