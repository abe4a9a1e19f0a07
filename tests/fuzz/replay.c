/* Runs the fuzz target once on standard input, with any compiler and no libFuzzer. */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_INPUT_BYTES = 1 << 20
};

int main(void)
{
    static uint8_t input[MAX_INPUT_BYTES];
    size_t size = fread(input, 1, sizeof input, stdin);
    if (!feof(stdin)) {
        fputs("replay-fuzz: cannot read all of the input\n", stderr);
        return EXIT_FAILURE;
    }
    return LLVMFuzzerTestOneInput(input, size);
}
