/* board.h on a computer. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "board.h"

void print(const char *text) {
    fputs(text, stdout);
}

void print_number(int64_t number) {
    printf("%" PRId64, number);
}

void stop(int exit_code) {
    exit(exit_code);
}
