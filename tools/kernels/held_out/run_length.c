/* Run-length encodes 1,000 bytes and decodes them again */
#include "../kernel.h"
u8 plain[1000], packed[2000], copy[1000];
__noinline void setup(void) { u16 k; u8 v = 0; for (k = 0; k < 1000; k++) { if (rnd() < 50) v = rnd(); plain[k] = v; } }
__noinline void bench(void) {
  u16 i = 0, size = 0; u8 value, count, *target = copy;
  while (i < 1000) {
    value = plain[i]; count = 0;
    do { count++; i++; } while (i != 1000 && count != 255 && plain[i] == value);
    packed[size] = count; packed[size + 1] = value; size += 2;
  }
  i = 0;
  while (i < size) {
    count = packed[i]; value = packed[i + 1]; i += 2;
    while (count) { *target++ = value; count--; }
  }
  SUM = size + copy[500] + copy[999];
}
