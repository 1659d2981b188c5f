/* Every call of sneq.h but the store's, through the C ABI. The model has names, classes and cells, and neither users nor edges. */
#include "expect.h"
#include "model.h"
#include "sneq.h"

/* The workspace starts at an odd address. */
#define ROOM(bytes) memory + 1, (bytes)
#define FAST ROOM(SNEQ_MODEL_WORKSPACE_BYTES)

enum { POINTS = 40, DIMS = 12 };

static SneqModel model;
static uint8_t memory[32 * 1024];
static const SneqMember first = {0, 1};
static int16_t wide[POINTS][DIMS];

static void opening(void) {
    static uint8_t copy[SNEQ_MODEL_BYTES + 9];
    EXPECT(sneq_model_nodes(&model) == 0 && sneq_model_nodes(NULL) == 0);
    EXPECT(sneq_model_open(NULL, sneq_model, SNEQ_MODEL_BYTES) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_model_open(&model, NULL, 16) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_model_open(&model, copy, sizeof copy) == SNEQ_ERROR_NO_MODEL);
    for (size_t at = 0; at < SNEQ_MODEL_BYTES; at++) {
        copy[at + 1] = sneq_model[at];
    }
    EXPECT(sneq_model_open(&model, copy + 1, sizeof copy - 1) == SNEQ_OK);
    EXPECT(sneq_model_open(&model, copy + 1, SNEQ_MODEL_BYTES - 1) == SNEQ_ERROR_DAMAGED);
    EXPECT(sneq_model_checksum(&model) == 0);
    copy[1 + 4] = 99;
    EXPECT(sneq_model_open(&model, copy + 1, SNEQ_MODEL_BYTES) == SNEQ_ERROR_UNSUPPORTED);

    EXPECT(sneq_model_open(&model, sneq_model, SNEQ_MODEL_BYTES) == SNEQ_OK);
    EXPECT(sneq_model_nodes(&model) == SNEQ_MODEL_NODES && sneq_model_dims(&model) == SNEQ_MODEL_DIMS);
    EXPECT(sneq_model_checksum(&model) == SNEQ_MODEL_CHECKSUM);
    EXPECT(sneq_query_workspace_bytes(&model, true) == SNEQ_MODEL_WORKSPACE_BYTES);
    EXPECT(sneq_query_workspace_bytes(&model, false) == SNEQ_MODEL_SMALL_WORKSPACE_BYTES);
    EXPECT(sneq_status_text(SNEQ_OK)[0] == 'd' && sneq_status_text(99)[0] == 'u');
}

static void naming(void) {
    char name[128];
    uint32_t node, class_index;
    size_t length = 0;
    EXPECT(sneq_node_name(&model, 77, name, sizeof name) == SNEQ_OK);
    EXPECT(sneq_find_node(&model, name, false, &node) == SNEQ_OK && node == 77);
    while (name[length] != '\0') {
        length++;
    }
    EXPECT(sneq_node_name(&model, 77, name, length + 1) == SNEQ_OK);
    EXPECT(sneq_node_name(&model, 77, name, length) == SNEQ_ERROR_MEMORY);
    EXPECT(sneq_node_name(&model, SNEQ_MODEL_NODES, name, sizeof name) == SNEQ_ERROR_NOT_FOUND);
    EXPECT(sneq_find_node(&model, "no such node", true, &node) == SNEQ_ERROR_NOT_FOUND);
    EXPECT(sneq_find_node(&model, NULL, true, &node) == SNEQ_ERROR_ARGUMENT);

    EXPECT(sneq_classify(&model, FAST, 0, &class_index) == SNEQ_OK);
    EXPECT(sneq_class_name(&model, class_index, name, sizeof name) == SNEQ_OK);
    print("class ");
    print(name);
    print("\n");
}

static bool is_not(void *denied, uint32_t node) {
    return node != *(uint32_t *)denied;
}

static void querying(void) {
    SneqHit best[3], hits[3];
    size_t found;
    int64_t score, other;
    EXPECT(sneq_top_k(&model, FAST, &first, 1, NULL, best, 3, &found) == SNEQ_OK && found == 3);
    EXPECT(sneq_top_k(&model, ROOM(SNEQ_MODEL_SMALL_WORKSPACE_BYTES), &first, 1, NULL, hits, 3, &found) == SNEQ_OK);
    EXPECT(hits[2].node == best[2].node && hits[2].score == best[2].score);
    EXPECT(sneq_top_k(&model, ROOM(SNEQ_MODEL_SMALL_WORKSPACE_BYTES - 1), &first, 1, NULL, hits, 3, &found) ==
           SNEQ_ERROR_MEMORY);
    EXPECT(found == 0);
    EXPECT(sneq_top_k(&model, FAST, &first, 1, NULL, NULL, 0, &found) == SNEQ_OK && found == 0);
    EXPECT(sneq_top_k(&model, FAST, &first, 1, NULL, NULL, 3, &found) == SNEQ_ERROR_ARGUMENT);

    const SneqFilter deny = {.except = &best[0].node, .except_count = 1, .allows = is_not, .context = &best[1].node};
    EXPECT(sneq_top_k(&model, FAST, &first, 1, &deny, hits, 3, &found) == SNEQ_OK && hits[0].node == best[2].node);
    const SneqFilter one = {.only = &best[1].node, .only_count = 1};
    EXPECT(sneq_top_k(&model, FAST, &first, 1, &one, hits, 3, &found) == SNEQ_OK && found == 1);
    EXPECT(hits[0].node == best[1].node);
    SneqFilter stock = {0};
    EXPECT(sneq_top_k(&model, FAST, &first, 1, &stock, hits, 3, &found) == SNEQ_OK && found == 3);
    EXPECT(sneq_filter_only(&stock, NULL, 0) == SNEQ_OK);
    EXPECT(sneq_top_k(&model, FAST, &first, 1, &stock, hits, 3, &found) == SNEQ_OK && found == 0);
    EXPECT(sneq_filter_only(&stock, &best[1].node, 1) == SNEQ_OK);
    EXPECT(sneq_top_k(&model, FAST, &first, 1, &stock, hits, 3, &found) == SNEQ_OK && found == 1);
    EXPECT(sneq_filter_only(&stock, NULL, 1) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_top_k(&model, FAST, &first, 1, &stock, hits, 3, &found) == SNEQ_OK && found == 0);

    const uint32_t past[] = {0, SNEQ_MODEL_NODES};
    EXPECT(sneq_top_k_after(&model, FAST, past, 1, false, &one, hits, 3, &found) == SNEQ_OK && found == 1);
    EXPECT(hits[0].node == best[1].node && hits[0].score == best[1].score);
    EXPECT(sneq_top_k_after(&model, FAST, past, 2, false, NULL, hits, 3, &found) == SNEQ_ERROR_NOT_FOUND);
    EXPECT(sneq_top_k_after(&model, FAST, NULL, 1, false, NULL, hits, 3, &found) == SNEQ_ERROR_ARGUMENT);

    const SneqMember history[] = {{0, 3}, {1, 2}}, second = {1, 1}, stranger = {SNEQ_MODEL_NODES, 1};
    EXPECT(sneq_score(&model, FAST, &first, 1, best[2].node, &score) == SNEQ_OK && score == best[2].score);
    EXPECT(sneq_score(&model, FAST, &second, 1, best[2].node, &other) == SNEQ_OK);
    EXPECT(sneq_score(&model, FAST, history, 2, best[2].node, &score) == SNEQ_OK);
    EXPECT(score == 3 * best[2].score + 2 * other);
    EXPECT(sneq_score(&model, FAST, &stranger, 1, 0, &score) == SNEQ_ERROR_NOT_FOUND);
}

static void asking(void) {
    SneqHit plain[3], hits[4 * 3 + 10];
    size_t found;
    uint32_t reason;
    SneqQuery query = {0};
    EXPECT(sneq_ask(&model, FAST, NULL, NULL, hits, 3, &found) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_ask(&model, FAST, &query, NULL, hits, 3, &found) == SNEQ_OK && found == 3);
    EXPECT(sneq_explain(&model, FAST, &query, hits[0].node, &reason) == SNEQ_ERROR_NOT_FOUND);

    const uint32_t history[] = {0};
    query.history = history, query.history_count = 1;
    EXPECT(sneq_ask(&model, FAST, &query, NULL, plain, 3, &found) == SNEQ_OK);
    EXPECT(sneq_explain(&model, FAST, &query, plain[0].node, &reason) == SNEQ_OK && reason == 0);
    EXPECT(sneq_ask_in_cells(&model, FAST, SNEQ_MODEL_NODES, &query, NULL, hits, 3, &found) == SNEQ_OK);
    EXPECT(found == 3 && hits[2].node == plain[2].node);
    EXPECT(sneq_ask_in_cells(&model, FAST, 1, &query, NULL, hits, LENGTH(hits), &found) == SNEQ_OK);
    EXPECT(found == LENGTH(hits) && hits[0].score <= plain[0].score);
    EXPECT(sneq_diverse_pool(3, 0) == 3 && sneq_diverse_pool(3, 90) == LENGTH(hits));
    EXPECT(sneq_ask(&model, FAST, &query, NULL, hits, LENGTH(hits), &found) == SNEQ_OK);
    EXPECT(sneq_diversify(&model, FAST, hits, found, 3, 90, &found) == SNEQ_OK && found == 3);
    EXPECT(hits[0].node == plain[0].node && hits[2].score < plain[2].score);
    query.dislikes = &plain[0].node, query.dislike_count = 1;
    EXPECT(sneq_ask(&model, FAST, &query, NULL, hits, 3, &found) == SNEQ_OK && hits[0].score < plain[1].score);

    const int32_t vector[SNEQ_MODEL_DIMS] = {1000};
    query.vector = vector, query.vector_length = LENGTH(vector) - 1;
    EXPECT(sneq_ask(&model, FAST, &query, NULL, hits, 3, &found) == SNEQ_ERROR_ARGUMENT);
    query.vector_length++;
    EXPECT(sneq_ask(&model, FAST, &query, NULL, hits, 3, &found) == SNEQ_OK && hits[0].score > plain[0].score);

    char title[2] = "x";
    const uint32_t stamp = sneq_model_stamp(&model);
    EXPECT(sneq_model_keeps(&model, stamp) && !sneq_model_keeps(&model, ~stamp) && !sneq_node_is_gone(&model, 0));
    EXPECT(sneq_node_title(&model, 0, title, sizeof title) == SNEQ_OK && title[0] == '\0');
    EXPECT(sneq_node_title(&model, SNEQ_MODEL_NODES, title, sizeof title) == SNEQ_ERROR_NOT_FOUND);
    EXPECT(sneq_model_scale(&model) > 0.0f);
}

/* Clusters in just the workspace that is said to be enough, and expects the even and the odd points apart. */
static void separates(SneqClusterer *clusterer, const SneqKernel *kernel, SneqSource *source, size_t dims) {
    const SneqSettings settings = {.kernel = kernel, .clusters = 2};
    const size_t bytes = sneq_cluster_workspace_bytes(&settings, POINTS, dims);
    SneqClustering result;
    EXPECT(sneq_cluster_start(clusterer, &settings, source, ROOM(bytes)) == SNEQ_OK);
    EXPECT(sneq_cluster_result(clusterer, &result) == SNEQ_UNFINISHED);
    while (sneq_cluster_step(clusterer, source) == SNEQ_UNFINISHED) {
    }
    EXPECT(sneq_cluster_result(clusterer, &result) == SNEQ_OK);
    EXPECT(result.count == POINTS && result.clusters == 2 && result.converged && result.workspace_bytes <= bytes);
    for (size_t point = 0; point < POINTS; point++) {
        EXPECT(result.labels[point] == point % 2);
    }
}

static void fetch(void *points, size_t index, int16_t *values, size_t dims) {
    for (size_t dim = 0; dim < dims; dim++) {
        values[dim] = ((const int16_t *)points)[index * dims + dim];
    }
}

static void clustering(void) {
    static int8_t narrow[POINTS][DIMS];
    static int16_t buffer[9 * DIMS];
    static uint8_t sketches[1024];
    SneqSource source, other;
    SneqClusterer clusterer;
    SneqAssignment assignment;
    uint32_t noise = 1;
    for (size_t at = 0; at < POINTS * DIMS; at++) {
        const size_t point = at / DIMS, dim = at % DIMS;
        noise = noise * 1664525 + 1013904223;
        wide[point][dim] = narrow[point][dim] = (int8_t)((point + dim) % 2 * 90 + (noise >> 27));
    }

    const SneqKernel *kernels[] = {sneq_kernel_sign(),       sneq_kernel_binary(),     sneq_kernel_quantised(2),
                                   sneq_kernel_quantised(3), sneq_kernel_quantised(4), sneq_kernel_neighbours(),
                                   sneq_kernel_linear()};
    EXPECT(sneq_source_i8(&source, narrow[0], POINTS, DIMS) == SNEQ_OK);
    for (size_t index = 0; index < LENGTH(kernels); index++) {
        separates(&clusterer, kernels[index], &source, DIMS);
    }
    EXPECT(sneq_source_u8(&other, (const uint8_t *)narrow, POINTS, DIMS) == SNEQ_OK);
    EXPECT(sneq_cluster_assign(&clusterer, &source, &other, 3, &assignment) == SNEQ_OK && assignment.cluster == 1);
    EXPECT(sneq_cluster_assign(&clusterer, &source, &other, POINTS, &assignment) == SNEQ_ERROR_NOT_FOUND);
    EXPECT(sneq_cluster_assign(&clusterer, &source, &source, 3, &assignment) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_sketch_push(&source, wide[0], DIMS) == SNEQ_ERROR_ARGUMENT);

    EXPECT(sneq_source_i16(&source, wide[0], POINTS, DIMS) == SNEQ_OK);
    separates(&clusterer, kernels[0], &source, DIMS);
    EXPECT(sneq_source_buffer_length(DIMS) == LENGTH(buffer));
    EXPECT(sneq_source_reader(&source, fetch, wide, POINTS, DIMS, buffer, LENGTH(buffer) - 1) == SNEQ_ERROR_MEMORY);
    EXPECT(sneq_source_reader(&source, fetch, wide, POINTS, DIMS, buffer, LENGTH(buffer)) == SNEQ_OK);
    separates(&clusterer, kernels[0], &source, DIMS);
    EXPECT(sneq_source_sketches(&source, 64, sketches, sneq_sketch_bytes(POINTS, 64)) == SNEQ_OK);
    for (size_t point = 0; point < POINTS; point++) {
        EXPECT(sneq_sketch_push(&source, wide[point], DIMS) == SNEQ_OK);
    }
    EXPECT(sneq_sketch_push(&source, wide[0], DIMS) == SNEQ_ERROR_MEMORY);
    separates(&clusterer, kernels[0], &source, 64);

    const SneqSettings bad[] = {{.kernel = sneq_kernel_quantised(5), .clusters = 2},
                                {.kernel = kernels[0], .clusters = POINTS + 1},
                                {.kernel = sneq_kernel_sparse(), .clusters = 2, .threshold = 1, .density = 1},
                                {.kernel = sneq_kernel_sparse(), .clusters = 2, .density = 1000001}};
    for (size_t index = 0; index < LENGTH(bad); index++) {
        EXPECT(sneq_cluster_workspace_bytes(&bad[index], POINTS, 64) == 0);
        EXPECT(sneq_cluster_start(&clusterer, &bad[index], &source, memory, sizeof memory) == SNEQ_ERROR_ARGUMENT);
        EXPECT(sneq_cluster_step(&clusterer, &source) == SNEQ_ERROR_ARGUMENT);
    }
}

static SneqStatus refit(SneqLearner *learner) {
    SneqStatus status;
    while ((status = sneq_learn_step(learner)) == SNEQ_UNFINISHED) {
    }
    return status;
}

static void monitoring(void) {
    static SneqLearner learner;
    static SneqWatcher watcher;
    static int16_t buffer[3];
    const SneqLesson lesson = {.channels = 2}, bad = {.channels = 2, .window = 7};
    const int16_t strange[] = {0, 90, 0, 90};
    const size_t needed = sneq_learn_memory_bytes(&lesson, 0);
    const uint8_t *monitor;
    size_t length;
    SneqSamples samples = {strange, 1};
    SneqVerdict verdict;
    uint8_t state;

    EXPECT(sneq_learn_step(&learner) == SNEQ_ERROR_ARGUMENT && sneq_watch_gap(&watcher) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_learn_memory_bytes(&bad, 64) == 0 && sneq_learn_memory_bytes(NULL, 64) == 0);
    EXPECT(sneq_learn_start(&learner, &bad, 1, ROOM(needed)) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_learn_start(&learner, &lesson, 1, ROOM(needed - 1)) == SNEQ_ERROR_MEMORY);
    EXPECT(sneq_learn_start(&learner, &lesson, 1, ROOM(needed)) == SNEQ_OK);
    EXPECT(sneq_learn_finish_teaching(&learner) == SNEQ_ERROR_TOO_EARLY);
    EXPECT(sneq_learn_monitor(&learner, &monitor, &length) == SNEQ_ERROR_TOO_EARLY);
    EXPECT(sneq_learn_push(&learner, NULL, &verdict) == SNEQ_ERROR_ARGUMENT);
    /* Half a row, which the gap takes back. */
    EXPECT(sneq_learn_push(&learner, &samples, &verdict) == SNEQ_UNFINISHED && samples.count == 0);
    EXPECT(sneq_learn_gap(&learner) == SNEQ_OK);
    for (int16_t row = 0; row < 12; row++) {
        const int16_t values[] = {row % 2, 20};
        samples = (SneqSamples){values, 2};
        EXPECT(sneq_learn_push(&learner, &samples, &verdict) == SNEQ_UNFINISHED && samples.next == values + 2);
    }
    EXPECT(sneq_learn_finish_teaching(&learner) == SNEQ_OK && refit(&learner) == SNEQ_CHANGED);
    EXPECT(sneq_learn_accept(&learner, SNEQ_NEW_STATE, &state) == SNEQ_ERROR_TOO_EARLY);
    EXPECT(sneq_learn_monitor(&learner, &monitor, &length) == SNEQ_OK);

    EXPECT(sneq_watch_buffer_length(monitor, length) == 3 && sneq_watch_buffer_length(monitor, length - 1) == 0);
    EXPECT(sneq_watch_start(&watcher, monitor, length - 1, 2, buffer, 3) == SNEQ_ERROR_DAMAGED);
    EXPECT(sneq_watch_start(&watcher, sneq_model, SNEQ_MODEL_BYTES, 2, buffer, 3) == SNEQ_ERROR_NO_MODEL);
    EXPECT(sneq_watch_start(&watcher, monitor, length, 2, buffer, 2) == SNEQ_ERROR_MEMORY);
    EXPECT(sneq_watch_start(&watcher, monitor, length, 2, buffer, 3) == SNEQ_OK && sneq_watch_gap(&watcher) == SNEQ_OK);
    samples = (SneqSamples){strange, 4};
    EXPECT(sneq_watch_push(&watcher, &samples, &verdict) == SNEQ_OK && verdict.novelty > 1000 && !verdict.alarm);
    EXPECT(sneq_watch_push(&watcher, &samples, &verdict) == SNEQ_OK && verdict.alarm);
    EXPECT(verdict.channel == 1 && verdict.feature == SNEQ_FEATURE_VALUE && verdict.excess == 70);
    EXPECT(sneq_watch_push(&watcher, &samples, &verdict) == SNEQ_UNFINISHED);

    samples = (SneqSamples){strange, 4};
    EXPECT(sneq_learn_push(&learner, &samples, &verdict) == SNEQ_OK && verdict.alarm);
    EXPECT(sneq_learn_accept(&learner, 9, &state) == SNEQ_ERROR_NOT_FOUND);
    EXPECT(sneq_learn_accept(&learner, 0, &state) == SNEQ_OK && state == 0);
    EXPECT(sneq_learn_push(&learner, &samples, &verdict) == SNEQ_OK && !verdict.alarm);
}

int main(void) {
    opening();
    naming();
    querying();
    asking();
    clustering();
    monitoring();
    return 0;
}
