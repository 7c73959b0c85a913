/* The sieve of Eratosthenes over 8,191 flags, in global variables */
#include "kernel.h"
#define SIZE 8190
u8 flags[SIZE + 1];
__noinline void setup(void) {}
__noinline void bench(void) {
  u16 count = 0, i, k, prime;
  for (i = 0; i <= SIZE; i++) flags[i] = 1;
  for (i = 0; i <= SIZE; i++) {
    if (flags[i]) {
      prime = i + i + 3;
      for (k = i + prime; k <= SIZE; k += prime) flags[k] = 0;
      count++;
    }
  }
  SUM = count;
}
