// The header from C++, in a program that also calls the C library's own versions of what Rust brings along.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "expect.h"
#include "model.h"
#include "sneq.h"

int main() {
    static uint8_t workspace[SNEQ_MODEL_WORKSPACE_BYTES];
    SneqModel model{};
    SneqHit hits[10];
    size_t found;
    const SneqMember query{0, 1};
    EXPECT(sneq_model_open(&model, sneq_model, SNEQ_MODEL_BYTES) == SNEQ_OK);
    EXPECT(sneq_top_k(&model, workspace, sizeof workspace, &query, 1, nullptr, hits, 10, &found) == SNEQ_OK);
    for (const SneqHit &hit : hits) {
        char name[128], line[160];
        EXPECT(sneq_node_name(&model, hit.node, name, sizeof name) == SNEQ_OK);
        snprintf(line, sizeof line, "hit %s,%ld\n", name, static_cast<long>(hit.score));
        print(line);
    }

    // Through pointers, so that the compiler does none of it.
    size_t (*volatile length_of)(const char *) = strlen;
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    float (*volatile sine)(float) = sinf;
    char text[5];
    copy(text, sneq_status_text(SNEQ_OK), sizeof text);
    EXPECT(length_of(text) == 4 && fabsf(sine(0.5f) - 0.479426f) < 1e-5f);

    SneqStore store{};
    SneqFlash flash{};
    EXPECT(sneq_store_open_signed(&store, &flash, nullptr) == SNEQ_ERROR_ARGUMENT);
    return 0;
}
