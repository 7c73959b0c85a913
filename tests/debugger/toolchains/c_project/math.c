#include "game.h"

static int state = -1000;

int factorial(int n)
{
    if (n < 2)
        return state + 1001;
    return n * factorial(n - 1);
}
