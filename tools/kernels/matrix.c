/* The product of two 12x12 matrices of bytes */
#include "kernel.h"
u8 a[144], b[144]; u16 c[144];
__noinline void setup(void) { u8 n; for (n = 0; n < 144; n++) { a[n] = rnd(); b[n] = rnd(); } }
__noinline void bench(void) {
  u8 i, j, k; u16 s;
  for (i = 0; i < 12; i++)
    for (j = 0; j < 12; j++) {
      s = 0;
      for (k = 0; k < 12; k++) s += (u16)a[i * 12 + k] * b[k * 12 + j];
      c[i * 12 + j] = s;
    }
  s = 0;
  for (i = 0; i < 144; i++) s += c[i];
  SUM = s;
}
