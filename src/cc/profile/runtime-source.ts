/**
 * The C that takes the samples and writes the profile. A thread does the sampling, since a signal would interrupt the
 * program's system calls, and a profiling timer fires only on the kernel's tick.
 */

import { host } from "../../host/index.js";

export const CURRENT_SITE = "lanebook_profile_site";
/** Starts the names that a program and its libraries must share. */
export const SHARED_PREFIX = "lanebook_profile";
export const SITE_SECTION = `${host.isMacOS ? "__DATA," : ""}lanebook_loops`;
export const [START_PROFILE, STOP_PROFILE] = ["lanebook_profile_start", "lanebook_profile_stop"];
export const DEFAULT_PROFILE = "lanebook-profile.json";

const COMMON = String.raw`
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct site { uint64_t samples, entries, trips; const char *description; };
#ifdef __APPLE__
extern struct site first[] __asm("section$start$__DATA$lanebook_loops"), end[] __asm("section$end$__DATA$lanebook_loops");
#else
#define BOUND(name) __asm(name "_lanebook_loops") __attribute__((weak, visibility("hidden")))
extern struct site first[] BOUND("__start"), end[] BOUND("__stop");
#endif

// A program and its shared libraries each have this runtime and their own sites, but share these two.
SHARED PER_THREAD struct site *volatile ${CURRENT_SITE};
SHARED struct {
  int users;
  volatile int is_on;
  pid_t process;
  pthread_t sampler;
  uint64_t samples;
  struct timespec start;
  FILE *loops;
  char *text;
  size_t length;
} lanebook_profile;
#define profile lanebook_profile

static void *take_samples(void *watched) {
  // The pauses vary, so that they do not fall into step with the program.
  for (unsigned seed = 1; profile.is_on; seed = seed * 1664525 + 1013904223) {
    nanosleep(&(struct timespec){0, 700000 + (seed >> 13)}, 0);
    struct site *site = *(struct site *volatile *)watched;
    if (!profile.is_on) break;
    if (site) site->samples++;
    profile.samples++;
  }
  return 0;
}

AT_START void ${START_PROFILE}(void) {
  if (profile.users++ > 0) return;
  profile.process = getpid();
  profile.samples = 0;
  profile.is_on = 1;
  profile.loops = open_memstream(&profile.text, &profile.length);
  // The program's signals are not for the sampler.
  sigset_t all, saved;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &saved);
  profile.is_on = pthread_create(&profile.sampler, 0, take_samples, (void *)&${CURRENT_SITE}) == 0;
  pthread_sigmask(SIG_SETMASK, &saved, 0);
  clock_gettime(CLOCK_MONOTONIC, &profile.start);
}

static void write_profile(FILE *out, long long nanoseconds) {
  fprintf(out, "{\"format\":\"lanebook-profile\",\"version\":1,\"nanoseconds\":%lld,\"samples\":%llu,\"sites\":[%s\n]}\n",
          nanoseconds, (unsigned long long)profile.samples, profile.text + (profile.length > 0));
}

static void deliver(long long nanoseconds);

AT_EXIT void ${STOP_PROFILE}(void) {
  // A forked child has its parent's counts, and no sampler.
  if (profile.process != getpid()) return;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (--profile.users == 0 && profile.is_on) {
    profile.is_on = 0;
    pthread_join(profile.sampler, 0);
  }
  for (struct site *site = first; site < end; site++) {
    unsigned long long samples = site->samples, entries = site->entries, trips = site->trips;
    if (samples || entries || trips)
      fprintf(profile.loops, ",\n{%s,\"samples\":%llu,\"entries\":%llu,\"trips\":%llu}", site->description, samples, entries, trips);
    site->samples = site->entries = site->trips = 0;
  }
  if (profile.users > 0) return;
  fclose(profile.loops);
  deliver((now.tv_sec - profile.start.tv_sec) * 1000000000LL + now.tv_nsec - profile.start.tv_nsec);
  free(profile.text);
}
`;

/** It samples the main thread from the start, and writes a file at the end. */
export const runtimeForProgram = `
#define SHARED __attribute__((weak, visibility("default")))
#define PER_THREAD __attribute__((tls_model("initial-exec"))) _Thread_local
#define AT_START __attribute__((constructor(101))) static
#define AT_EXIT __attribute__((destructor(101))) static
${COMMON}
static void deliver(long long nanoseconds) {
  const char *chosen = getenv("LANEBOOK_PROFILE"), *path = chosen && *chosen ? chosen : "${DEFAULT_PROFILE}";
  FILE *out = fopen(path, "w");
  if (out) write_profile(out, nanoseconds);
  if (!out || fclose(out)) perror(path);
}
`;

/** Its caller starts and stops it, and reads the profile from standard output. */
export const runtimeForCalls = `
#define SHARED __attribute__((visibility("hidden")))
#define PER_THREAD
#define AT_START
#define AT_EXIT
${COMMON}
static void deliver(long long nanoseconds) { write_profile(stdout, nanoseconds); }
`;
