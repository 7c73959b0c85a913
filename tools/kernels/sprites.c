/* Bounces four players for 200 frames, erasing and drawing each */
#include "kernel.h"
#define HPOS ((volatile u8 *)0xD000)
u8 pm[1024];
const u8 shape[] = {24, 60, 126, 219, 255, 36, 90, 165};
u8 x[] = {50, 90, 130, 170}, y[] = {40, 80, 120, 160}, dx[] = {1, 255, 2, 254}, dy[] = {2, 255, 1, 254};
__noinline void setup(void) {}
__noinline void bench(void) {
  u8 frame, n, row, *top;
  for (frame = 1; frame <= 200; frame++)
    for (n = 0; n < 4; n++) {
      top = pm + n * 256 + y[n];
      for (row = 0; row < 8; row++) top[row] = 0;
      x[n] += dx[n]; y[n] += dy[n];
      if (x[n] < 48 || x[n] > 200) dx[n] = -dx[n];
      if (y[n] < 32 || y[n] > 216) dy[n] = -dy[n];
      HPOS[n] = x[n];
      top = pm + n * 256 + y[n];
      for (row = 0; row < 8; row++) top[row] = shape[row];
    }
  SUM = x[3] + pm[256 + y[1] + 2];
}
