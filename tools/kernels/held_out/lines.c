/* Draws 24 Bresenham lines into a 160x96 bitmap */
#include "../kernel.h"
u8 bitmap[1920], px[25], py[25];
const u8 mask[] = {128, 64, 32, 16, 8, 4, 2, 1};
__noinline void setup(void) { u8 k; for (k = 0; k < 25; k++) { px[k] = rnd() & 127; py[k] = rnd() & 63; } }
static void line(u8 x, u8 y, u8 x1, u8 y1) {
  s16 dx, dy, err, e2; u8 sx, sy;
  if (x < x1) { dx = x1 - x; sx = 1; } else { dx = x - x1; sx = 255; }
  if (y < y1) { dy = y - y1; sy = 1; } else { dy = y1 - y; sy = 255; }
  err = dx + dy;
  for (;;) {
    bitmap[y * 20 + (x >> 3)] |= mask[x & 7];
    if (x == x1 && y == y1) break;
    e2 = err + err;
    if (e2 >= dy) { err += dy; x += sx; }
    if (e2 <= dx) { err += dx; y += sy; }
  }
}
__noinline void bench(void) {
  u8 i; u16 j, s = 0;
  for (i = 0; i < 24; i++) line(px[i], py[i], px[i + 1], py[i + 1]);
  for (j = 0; j < 1920; j++) s += bitmap[j];
  SUM = s;
}
