/* Converts a text to screen codes on 24 rows, and counts its words */
#include "../kernel.h"
u8 screen[960]; char text[] = "The quick brown fox, 42 lazy dogs!";
__noinline void setup(void) {}
static u8 to_screen_code(u8 c) { if (c < 32) return c + 64; if (c < 96) return c - 32; return c; }
static u8 put_text(u8 *target, const char *source) {
  u8 words = 1, i = 0, c;
  while ((c = source[i]) != 0) {
    if (c == ' ') words++;
    target[i] = to_screen_code(c);
    i++;
  }
  return words;
}
__noinline void bench(void) {
  u8 row; u16 s = 0;
  for (row = 0; row < 24; row++) s += put_text(screen + row * 40, text + (row & 7));
  SUM = s + screen[925];
}
