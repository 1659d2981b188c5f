/* What the tests share. */
#include "board.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define EXPECT(condition) expect((condition), __LINE__)

static void expect(int holds, int line) {
    if (!holds) {
        print("failed at line ");
        print_number(line);
        stop(1);
    }
}
