/* A chain of 2,000 products of words */
#include "kernel.h"
__noinline void setup(void) { rnd(); }
__noinline void bench(void) {
  u16 i, s = seed;
  for (i = 1; i <= 2000; i++) s = s * (i | 1) + 12345;
  SUM = s;
}
