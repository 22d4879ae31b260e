// Constructors, start-up sections, exit handlers and destructors run in the order of a real loader.
#include <stdio.h>
#include <stdlib.h>
static void late(void) { puts("handler of a destructor"); }
static void first(void) { puts("handler of a constructor"); }
static void second(void) { puts("handler of main"); }
__attribute__((constructor)) static void plain(void) { puts("plain"); atexit(first); }
__attribute__((constructor(300))) static void c300(void) { puts("300"); }
__attribute__((constructor(101))) void c101(int argc, char **argv) { puts("101"); }
__attribute__((constructor)) static void next(void) { puts("next"); }
static void listed(void) { puts("200, from a section"); }
static void earliest(void) { puts("preinit"); }
static void ending(void) { puts("~200, from a section"); }
__attribute__((used, section(".init_array.00200"))) static void (*at_start)(void) = listed;
__attribute__((used, section(".preinit_array"))) static void (*before_all)(void) = earliest;
__attribute__((used, section(".fini_array.00200"))) static void (*at_end)(void) = ending;
__attribute__((destructor(101))) static void d101(void) { puts("~101"); atexit(late); }
__attribute__((destructor)) static void d1(void) { puts("~first"); }
__attribute__((destructor(300))) static void d300(void) { puts("~300"); }
__attribute__((destructor)) static void d2(void) { puts("~second"); }
int main(void) {
  atexit(second);
  puts("main");
  return 3;
}
