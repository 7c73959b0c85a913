/* Adds up the decimal digits of a thousand scores */
#include "kernel.h"
__noinline void setup(void) {}
static u8 digit_sum(u16 number) {
  u8 total = 0;
  while (number) { total += number % 10; number /= 10; }
  return total;
}
__noinline void bench(void) {
  u16 score, s = 0;
  for (score = 0; score <= 49950u; score += 50) s += digit_sum(score);
  SUM = s;
}
