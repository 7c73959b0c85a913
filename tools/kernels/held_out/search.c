/* Binary search for 500 keys in a sorted table of 120 words */
#include "../kernel.h"
u16 table[120];
__noinline void setup(void) { u8 k; u16 v = 0; for (k = 0; k < 120; k++) { v += (rnd() & 31) + 1; table[k] = v; } }
static u8 find(u16 key) {
  u8 low = 0, high = 120, middle;
  while (low < high) {
    middle = (low + high) / 2;
    if (table[middle] < key) low = middle + 1; else high = middle;
  }
  return low;
}
__noinline void bench(void) {
  u16 i, s = 0;
  for (i = 0; i < 500; i++) s += find(i * 4);
  SUM = s;
}
