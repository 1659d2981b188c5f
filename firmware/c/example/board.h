/* What the example needs of a board: a way to print, and a way to stop. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void print(const char *text);
void print_number(int64_t number);
void stop(int exit_code) __attribute__((noreturn));

#ifdef __cplusplus
}
#endif

#endif
