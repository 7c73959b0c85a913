/* Four generations of Life on a 32x24 grid */
#include "kernel.h"
u8 grid[768], fresh[768];
__noinline void setup(void) { u16 k; for (k = 0; k < 768; k++) grid[k] = rnd() >> 7; }
__noinline void bench(void) {
  u8 g, x, y, n; u16 p, i, s = 0;
  for (g = 1; g <= 4; g++) {
    for (y = 1; y <= 22; y++)
      for (x = 1; x <= 30; x++) {
        p = y * 32 + x;
        n = grid[p - 33] + grid[p - 32] + grid[p - 31] + grid[p - 1] + grid[p + 1] + grid[p + 31] + grid[p + 32] + grid[p + 33];
        fresh[p] = n == 3 || (n == 2 && grid[p]);
      }
    for (i = 0; i < 768; i++) { grid[i] = fresh[i]; s += fresh[i]; }
  }
  SUM = s;
}
