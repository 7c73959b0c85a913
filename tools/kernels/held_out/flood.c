/* Breadth-first distances in a 16x16 maze, eight times */
#include "../kernel.h"
u8 wall[256], distance[256], queue[256];
const u8 offset[] = {1, 255, 16, 240};
__noinline void setup(void) { u16 k; for (k = 0; k < 256; k++) wall[k] = rnd() < 50 || k < 16 || k > 239 || (k & 15) == 0 || (k & 15) == 15; }
static u8 flood(u8 start) {
  u16 k; u8 i, head = 0, tail = 1, cell, near;
  for (k = 0; k < 256; k++) distance[k] = 255;
  distance[start] = 0; queue[0] = start;
  while (head != tail) {
    cell = queue[head++];
    for (i = 0; i < 4; i++) {
      near = cell + offset[i];
      if (!wall[near] && distance[near] == 255) { distance[near] = distance[cell] + 1; queue[tail++] = near; }
    }
  }
  return tail;
}
__noinline void bench(void) {
  u8 n; u16 s = 0;
  for (n = 1; n <= 8; n++) { s += flood(n * 17); s += distance[120]; }
  SUM = s;
}
