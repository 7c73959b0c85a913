/* Fills 192 rows of 40 bytes with a pattern, through a pointer */
#include "kernel.h"
u8 screen[7680];
__noinline void setup(void) {}
__noinline void bench(void) {
  u8 *row = screen, x, y;
  for (y = 0; y < 192; y++) {
    for (x = 0; x < 40; x++) row[x] = x ^ y;
    row += 40;
  }
  SUM = screen[1234] + screen[7679];
}
