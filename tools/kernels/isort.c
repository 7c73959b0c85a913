/* Insertion sort of 200 words */
#include "kernel.h"
u16 a[200];
__noinline void setup(void) { u8 k; for (k = 0; k < 200; k++) { rnd(); a[k] = seed; } }
__noinline void bench(void) {
  u8 i, j; u16 v, s;
  for (i = 1; i < 200; i++) {
    v = a[i]; j = i;
    while (j > 0 && a[j - 1] > v) { a[j] = a[j - 1]; j--; }
    a[j] = v;
  }
  s = 0;
  for (i = 0; i < 200; i++) s += a[i] ^ i;
  SUM = s;
}
