/* Shared by the C kernels: types, the checksum, a random generator and main. */
typedef unsigned char u8; typedef signed char s8; typedef unsigned int u16; typedef int s16;
#define SUM (*(volatile u16 *)1536)
u16 seed = 1;
__noinline u8 rnd(void) { seed = seed * 25173u + 13849u; return seed >> 8; }
__noinline void setup(void);
__noinline void bench(void);
int main(void) { setup(); bench(); for (;;) ; return 0; }
