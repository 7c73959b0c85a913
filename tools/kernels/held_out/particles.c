/* 32 particles in 8.8 fixed point, with gravity, for 50 frames */
#include "../kernel.h"
u16 x[32], y[32]; s16 vx[32], vy[32];
__noinline void setup(void) { u8 k; for (k = 0; k < 32; k++) { x[k] = 0x5000; y[k] = 0x4000; vx[k] = rnd() - 128; vy[k] = rnd() - 300; } }
__noinline void bench(void) {
  u8 f, i; u16 s = 0;
  for (f = 1; f <= 50; f++)
    for (i = 0; i < 32; i++) {
      vy[i] += 24; x[i] += vx[i]; y[i] += vy[i];
      if ((y[i] >> 8) >= 90) { y[i] = 0x5900; vy[i] = -(vy[i] >> 1); }
      s += (x[i] >> 8) ^ (y[i] >> 8);
    }
  SUM = s;
}
