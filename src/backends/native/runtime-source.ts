/** The C that runs a loaded module: it times calls, passes on what they print, and catches their faults. */

/** What `lanebook_enter` gives. A positive number is a signal. */
export const endings = { returned: 0, stopped: -1, exited: -2, outputRefused: -3 } as const;

export const exits = ["exit", "_exit", "_Exit", "quick_exit"];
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
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

typedef int (*Writer)(int64_t bytes, int64_t count, int stream);
static _Thread_local struct { sigjmp_buf exit; Writer write; int64_t *report; uintptr_t stack_end; } call;

ssize_t lanebook_write(int descriptor, const void *bytes, size_t count);

// While a call runs, the C library's stdout and stderr are these streams, so perror and the rest come here too. They
// have no buffer, which keeps the two in order, and they last, since a program may hold on to them.
static FILE *streams[3];

#ifdef __APPLE__
static int on_write(void *cookie, const char *bytes, int count) { return lanebook_write((intptr_t)cookie, bytes, count); }
#else
static ssize_t on_write(void *cookie, const char *bytes, size_t count) { return lanebook_write((intptr_t)cookie, bytes, count); }
#endif

static int on_close(void *cookie) {
  streams[(intptr_t)cookie] = 0;
  return 0;
}

static FILE *stream_of(intptr_t descriptor) {
  if (streams[descriptor]) return streams[descriptor];
#ifdef __APPLE__
  FILE *stream = funopen((void *)descriptor, 0, on_write, 0, on_close);
#else
  FILE *stream = fopencookie((void *)descriptor, "w", (cookie_io_functions_t){.write = on_write, .close = on_close});
#endif
  setvbuf(stream, 0, _IONBF, 0);
  return streams[descriptor] = stream;
}

// The program may have given a stream a buffer, even one in its own memory.
static void unbuffer_streams(void) {
  for (int descriptor = 1; descriptor <= 2; descriptor++) {
    if (!streams[descriptor]) continue;
    fflush(streams[descriptor]);
    setvbuf(streams[descriptor], 0, _IONBF, 0);
  }
}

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
  call.stack_end = (uintptr_t)guard + guard_size;
  call.write = write;
  call.report = report;
  FILE *saved_out = stdout, *saved_err = stderr;
  stdout = stream_of(1);
  stderr = stream_of(2);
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
    unbuffer_streams();
  } else if (ending != ${endings.exited}) {
    // The jump may have come from the middle of a write, so the streams are given up.
    streams[1] = streams[2] = 0;
  }
  stdout = saved_out;
  stderr = saved_err;
  call.write = 0;
  for (int i = 0; i < FAULTS; i++) sigaction(faults[i], &saved[i], 0);
  sigaltstack(&saved_stack, 0);
  mprotect(guard, guard_size, PROT_READ | PROT_WRITE);
  return ending;
}

void lanebook_stop(int site) {
  call.report[0] = site;
  siglongjmp(call.exit, ${endings.stopped});
}

void lanebook_reserve(int site, uint64_t count, uint64_t size) {
  uint64_t room = (uintptr_t)__builtin_frame_address(0) - call.stack_end;
  if (call.write && size > 0 && count > room / size) lanebook_stop(site);
}

void lanebook_exit(int site, int status) {
  call.report[0] = site;
  call.report[1] = status;
  unbuffer_streams();
  siglongjmp(call.exit, ${endings.exited});
}

// A thread that the program started has no call, and writes to this process's own streams.
ssize_t lanebook_write(int descriptor, const void *bytes, size_t count) {
  if ((descriptor != 1 && descriptor != 2) || !call.write) return write(descriptor, bytes, count);
  if (!call.write((int64_t)bytes, count, descriptor)) siglongjmp(call.exit, ${endings.outputRefused});
  return count;
}

ssize_t lanebook_writev(int descriptor, const struct iovec *parts, int count) {
  if (descriptor != 1 && descriptor != 2) return writev(descriptor, parts, count);
  ssize_t total = 0;
  for (int i = 0; i < count; i++) total += lanebook_write(descriptor, parts[i].iov_base, parts[i].iov_len);
  return total;
}

int lanebook_fileno(FILE *stream) { return stream == streams[1] ? 1 : stream == streams[2] ? 2 : fileno(stream); }

int lanebook_vdprintf(int descriptor, const char *format, va_list args) {
  char *text;
  int count = vasprintf(&text, format, args);
  if (count < 0) return count;
  count = lanebook_write(descriptor, text, count);
  free(text);
  return count;
}

#define WITH_ARGUMENTS(printing) \
  va_list args; \
  va_start(args, format); \
  int count = printing; \
  va_end(args); \
  return count

int lanebook_dprintf(int descriptor, const char *format, ...) { WITH_ARGUMENTS(lanebook_vdprintf(descriptor, format, args)); }
int lanebook_printf(const char *format, ...) { WITH_ARGUMENTS(vprintf(format, args)); }

// For a module whose target has 32 bits where this machine has 64: leaves those lengths out of the format.
static int print_narrow(const char *lengths, const char *format, va_list args) {
  char narrow[strlen(format) + 1], *to = narrow;
  while (*format) {
    if ((*to++ = *format++) != '%') continue;
    while (*format && strchr("-+ #'.*0123456789", *format)) *to++ = *format++;
    if (*format && strchr(lengths, format[0]) && format[1] && strchr("diouxX", format[1])) format++;
    if (*format) *to++ = *format++;
  }
  *to = 0;
  return vprintf(narrow, args);
}

int lanebook_printf_ilp32(const char *format, ...) { WITH_ARGUMENTS(print_narrow("lzt", format, args)); }
int lanebook_printf_llp64(const char *format, ...) { WITH_ARGUMENTS(print_narrow("l", format, args)); }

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
