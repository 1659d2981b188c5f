/* Prints what goes with a model's first node, and sorts its first hundred nodes into three groups.
 *
 *     sneq export model.sneq --as c -o model.h
 */
#include "board.h"
#include "model.h"
#include "sneq.h"

enum { TOP = 10, GROUPED = 100 };

static SneqModel model;

static void check(SneqStatus status) {
    if (status != SNEQ_OK) {
        print(sneq_status_text(status));
        stop(1);
    }
}

static void print_node(const char *heading, uint32_t node, int64_t number) {
    char name[128];
    check(sneq_node_name(&model, node, name, sizeof name));
    print(heading);
    print(name);
    print(",");
    print_number(number);
    print("\n");
}

static void recommend(void) {
    static uint8_t workspace[SNEQ_MODEL_WORKSPACE_BYTES];
    const SneqMember query = {.node = 0, .weight = 1};
    SneqHit hits[TOP];
    size_t found;
    check(sneq_top_k(&model, workspace, sizeof workspace, &query, 1, NULL, hits, TOP, &found));
    for (size_t rank = 0; rank < found; rank++) {
        print_node("hit ", hits[rank].node, hits[rank].score);
    }
}

static void cluster(void) {
    static uint32_t nodes[GROUPED];
    static int16_t buffer[9 * SNEQ_MODEL_DIMS];
    static uint8_t workspace[12 * 1024];
    const SneqSettings settings = {.kernel = sneq_kernel_neighbours(), .clusters = 3};
    SneqSource source;
    SneqClusterer clusterer;
    SneqClustering result;
    SneqStatus status;

    for (uint32_t node = 0; node < GROUPED; node++) {
        nodes[node] = node;
    }
    check(sneq_source_codes(&source, &model, nodes, GROUPED, buffer, sizeof buffer / sizeof *buffer));
    check(sneq_cluster_start(&clusterer, &settings, &source, workspace, sizeof workspace));
    while ((status = sneq_cluster_step(&clusterer, &source)) == SNEQ_UNFINISHED) {
        /* Feed the watchdog, or sleep. */
    }
    check(status);
    check(sneq_cluster_result(&clusterer, &result));
    for (size_t point = 0; point < result.count; point++) {
        print_node("cluster ", nodes[point], result.labels[point]);
    }
}

int main(void) {
    check(sneq_model_open(&model, sneq_model, SNEQ_MODEL_BYTES));
    recommend();
    cluster();
    return 0;
}
