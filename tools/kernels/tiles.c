/* Draws a 20x12 window of a 64x32 map of 2x2 tiles at 8 scroll positions */
#include "kernel.h"
u8 map[2048], tiles[64], screen[960];
__noinline void setup(void) { u16 k; for (k = 0; k < 2048; k++) map[k] = rnd() & 15; for (k = 0; k < 64; k++) tiles[k] = rnd(); }
static void blit(u8 cx, u8 cy) {
  const u8 *src = map + cy * 64 + cx; u8 *dst = screen; u8 x, y, t;
  for (y = 0; y < 12; y++) {
    for (x = 0; x < 20; x++) {
      t = src[x] * 4;
      dst[x * 2] = tiles[t]; dst[x * 2 + 1] = tiles[t + 1];
      dst[x * 2 + 40] = tiles[t + 2]; dst[x * 2 + 41] = tiles[t + 3];
    }
    src += 64; dst += 80;
  }
}
__noinline void bench(void) {
  u8 f; u16 i, s = 0;
  for (f = 0; f < 8; f++) { blit(f * 5, f * 2); s += screen[f * 100]; }
  for (i = 0; i < 960; i++) s += screen[i];
  SUM = s;
}
