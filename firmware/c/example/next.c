/* Prints what a customer is likely to buy next: first among new things, then among all.
 *
 *     sneq train purchases.csv --bipartite --items-only --ordered --links auto -o shop.sneq
 *     sneq export shop.sneq --as c --symbol shop -o shop.h
 */
#include "board.h"
#include "shop.h"
#include "sneq.h"

enum { TOP = 10, BOUGHT = 4 };

/* The items' ids, oldest first. */
static const char *const purchases[BOUGHT] = {"17", "104", "17", "60"};

static SneqModel model;

static void check(SneqStatus status) {
    if (status != SNEQ_OK) {
        print(sneq_status_text(status));
        stop(1);
    }
}

static void recommend(const uint32_t history[BOUGHT], bool allow_seen) {
    static uint8_t workspace[SHOP_WORKSPACE_BYTES];
    SneqHit hits[TOP];
    size_t found;
    char name[32];
    check(sneq_top_k_after(&model, workspace, sizeof workspace, history, BOUGHT, allow_seen, NULL, hits, TOP, &found));
    for (size_t rank = 0; rank < found; rank++) {
        check(sneq_node_name(&model, hits[rank].node, name, sizeof name));
        print("hit ");
        print(name);
        print(",");
        print_number(hits[rank].score);
        print("\n");
    }
}

int main(void) {
    uint32_t history[BOUGHT];
    check(sneq_model_open(&model, shop, SHOP_BYTES));
    for (size_t place = 0; place < BOUGHT; place++) {
        check(sneq_find_node(&model, purchases[place], true, &history[place]));
    }
    recommend(history, false);
    recommend(history, true);
    return 0;
}
