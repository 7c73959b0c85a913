#include <stdint.h>

typedef int16_t coordinate;

extern unsigned int score;

int factorial(int n);
void __fastcall__ count_call(void);
