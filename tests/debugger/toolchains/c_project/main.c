#include <conio.h>
#include <stdio.h>
#include "game.h"

unsigned int score;
signed char direction = -3, offsets[3] = {-1, 0, 1};
coordinate path[4] = {-300, 300};
unsigned char Lives = 1, lives = 3;
static unsigned char state = 7;

static int square(int n)
{
    int result = n * n;
    return result;
}

static int (*operation)(int) = square;

long mix(signed char small, long large, const char *text)
{
    static unsigned int call_count = 40;
    char buffer[5];
    register int total = small + state;
    FILE *file = fopen("D:NONE", "r");
    sprintf(buffer, "%d", total);
    ++call_count;
    return large + total + (file != 0) + *text;
}

void tick(void)
{
    unsigned char i;
    for (i = 0; i < 20; ++i)
        score += square(i);
}

int main(void)
{
    int answer = factorial(4);
    mix(-2, 100000L, "A");
    for (;;) {
        unsigned char clock = *(volatile unsigned char *)20;
        while (clock == *(volatile unsigned char *)20);
        tick();
        count_call();
        operation(answer);
        gotoxy(0, 0);
        if (!score)
            cputs("never");
    }
}
