/* Bubble sort of 200 bytes, in global variables */
#include "kernel.h"
u8 a[200];
__noinline void setup(void) { u8 i; for (i = 0; i < 200; i++) a[i] = rnd(); }
__noinline void bench(void) {
  u8 i, last, held;
  for (last = 199; last; last--)
    for (i = 0; i < last; i++)
      if (a[i] > a[i + 1]) { held = a[i]; a[i] = a[i + 1]; a[i + 1] = held; }
  SUM = a[50] + a[150] * 256u;
}
