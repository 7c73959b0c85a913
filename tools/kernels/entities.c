/* 24 entities in parallel arrays: 20 frames of movement and bounding-box collisions */
#include "kernel.h"
#define N 24
u8 x[N], y[N], w[N], h[N], hp[N]; s8 vx[N], vy[N];
__noinline void setup(void) {
  u8 k;
  for (k = 0; k < N; k++) {
    x[k] = (rnd() & 127) + 20; y[k] = (rnd() & 127) + 20; w[k] = (rnd() & 7) + 6; h[k] = (rnd() & 7) + 6;
    vx[k] = (rnd() & 7) - 3; vy[k] = (rnd() & 7) - 3; hp[k] = 12;
  }
}
static void move(u8 i) {
  x[i] += vx[i]; if (x[i] < 10 || x[i] > 160) vx[i] = -vx[i];
  y[i] += vy[i]; if (y[i] < 10 || y[i] > 160) vy[i] = -vy[i];
}
static u8 overlap(u8 a, u8 b) { return x[a] < x[b] + w[b] && x[b] < x[a] + w[a] && y[a] < y[b] + h[b] && y[b] < y[a] + h[a]; }
__noinline void bench(void) {
  u8 f, i, j; u16 s = 0;
  for (f = 0; f < 20; f++) {
    for (i = 0; i < N; i++) if (hp[i]) move(i);
    for (i = 0; i < N - 1; i++) {
      if (hp[i] == 0) continue;
      for (j = i + 1; j < N; j++) if (hp[j] && overlap(i, j)) { hp[j]--; s += 256; }
    }
  }
  for (i = 0; i < N; i++) s += x[i] + y[i] + hp[i];
  SUM = s;
}
