/* sneq: recommendation, clustering, monitoring and updates in integers, with no heap.
 *
 * The caller owns all memory. A handle, such as a SneqModel or a SneqLearner, keeps pointing at whatever it was given,
 * which must stay in place, and be changed by nothing else, for as long as it is used. Buffers may not overlap.
 * There is no global state, so threads may share a model if each has its own workspace. Nothing needs freeing.
 *
 * A null pointer, or a handle that is all zero, gives SNEQ_ERROR_ARGUMENT, or 0 from a call that returns no status.
 * An array of length 0 may be null. */

#ifndef SNEQ_H
#define SNEQ_H

/* Written by `cargo xtask firmware c --write-header`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The power in a band. A step is 0.75 dB.
 */
#define SNEQ_FEATURE_BAND 0

/**
 * The size of the mean against the variation about it.
 */
#define SNEQ_FEATURE_LEVEL 1

/**
 * How much of the variation comes in spikes.
 */
#define SNEQ_FEATURE_SPIKINESS 2

/**
 * The correlation with the channel before.
 */
#define SNEQ_FEATURE_COUPLING 3

/**
 * The sample itself, where each row is a point.
 */
#define SNEQ_FEATURE_VALUE 4

/**
 * The most bytes in a monitor.
 */
#define SNEQ_MONITOR_MAX_BYTES 4096

/**
 * In place of a state's number, asks for a new state.
 */
#define SNEQ_NEW_STATE 255

/**
 * The bytes of a public key.
 */
#define SNEQ_KEY_BYTES 32

/**
 * How each pair of points is compared and stored.
 */
typedef struct SneqKernel SneqKernel;

/**
 * How a call ended. Errors are negative.
 */
typedef int32_t SneqStatus;

/**
 * A checked model, which is read in place.
 */
typedef struct SneqModel {
    uint64_t aligned;
    size_t opaque[38];
} SneqModel;

/**
 * Which nodes may be recommended. All zero allows every node. It applies inside the scan, so k answers come back
 * whenever k nodes pass.
 */
typedef struct SneqFilter {
    /**
     * If not null, only these nodes are allowed. Null allows every node, so set a list that may be empty with
     * `sneq_filter_only`.
     */
    const uint32_t *only;
    /**
     * The length of `only`.
     */
    size_t only_count;
    /**
     * Nodes that are denied.
     */
    const uint32_t *except;
    /**
     * The length of `except`.
     */
    size_t except_count;
    /**
     * If not null, it is asked about each node that scores well enough.
     */
    bool (*allows)(void *context, uint32_t node);
    /**
     * Passed to `allows`.
     */
    void *context;
} SneqFilter;

/**
 * One node of a query.
 */
typedef struct SneqMember {
    /**
     * The node's index.
     */
    uint32_t node;
    /**
     * How much it counts: 1 for a single node, and negative for a dislike.
     */
    int16_t weight;
} SneqMember;

/**
 * A recommended node.
 */
typedef struct SneqHit {
    /**
     * The node's index.
     */
    uint32_t node;
    /**
     * Higher is better.
     */
    int64_t score;
} SneqHit;

/**
 * Points that can be clustered.
 */
typedef struct SneqSource {
    uint64_t aligned;
    size_t opaque[22];
} SneqSource;

/**
 * What is asked. All zero asks for the popular nodes.
 */
typedef struct SneqQuery {
    /**
     * Nodes, oldest first.
     */
    const uint32_t *history;
    /**
     * The length of `history`.
     */
    size_t history_count;
    /**
     * Nodes that count against the ones like them.
     */
    const uint32_t *dislikes;
    /**
     * The length of `dislikes`.
     */
    size_t dislike_count;
    /**
     * If not null, this is the query in place of those lists. Each value is the real one divided by
     * `sneq_model_scale`; any scale will do where the model was packed for cosines or dot products.
     */
    const int32_t *vector;
    /**
     * The length of `vector`, which must be `sneq_model_dims`.
     */
    size_t vector_length;
    /**
     * Whether the nodes of those lists may be answers.
     */
    bool allow_seen;
} SneqQuery;

/**
 * What to cluster with. A field that is left zero has its default.
 */
typedef struct SneqSettings {
    /**
     * From one of the `sneq_kernel_` calls.
     */
    const struct SneqKernel *kernel;
    /**
     * From 2 to 255.
     */
    uint32_t clusters;
    /**
     * Where the binary, quantised or sparse kernel cuts: `--threshold`, in thousandths.
     */
    uint32_t threshold;
    /**
     * Or the share of entries that it keeps: `--density`, in millionths.
     */
    uint32_t density;
    /**
     * The seed of the random starts.
     */
    uint32_t seed;
    /**
     * Whether to keep the mean point in.
     */
    bool no_centre;
} SneqSettings;

/**
 * One clustering, from its first step to the labelling of new points.
 */
typedef struct SneqClusterer {
    uint64_t aligned[32];
    size_t opaque[64];
} SneqClusterer;

/**
 * What a finished clustering found.
 */
typedef struct SneqClustering {
    /**
     * Each point's cluster, numbered from 0 in order of first appearance. It lies in the workspace.
     */
    const uint8_t *labels;
    /**
     * The length of `labels`.
     */
    size_t count;
    /**
     * The smallest workspace that gives this clustering.
     */
    size_t workspace_bytes;
    /**
     * The clusters found: fewer than asked for, if the kernel tells fewer groups apart.
     */
    uint32_t clusters;
    /**
     * Whether the eigenvectors converged.
     */
    bool converged;
    /**
     * Whether their eigenvalues stand clear of the noise.
     */
    bool stands_clear;
} SneqClustering;

/**
 * The cluster of a new point.
 */
typedef struct SneqAssignment {
    /**
     * A label, as the clustered points have them.
     */
    uint8_t cluster;
    /**
     * From 0 to 100. It is low between two clusters, and for an outlier.
     */
    uint8_t confidence;
} SneqAssignment;

/**
 * A monitor, read in place, with the window under way.
 */
typedef struct SneqWatcher {
    uint64_t aligned;
    size_t opaque[30];
} SneqWatcher;

/**
 * Interleaved samples that have yet to be taken. They need not be whole rows.
 */
typedef struct SneqSamples {
    /**
     * The next one.
     */
    const int16_t *next;
    /**
     * How many are left.
     */
    size_t count;
} SneqSamples;

/**
 * What a monitor says of one window.
 */
typedef struct SneqVerdict {
    /**
     * In thousandths of the threshold.
     */
    uint32_t novelty;
    /**
     * The nearest state.
     */
    uint8_t state;
    /**
     * Whether the novelty is above the threshold, and has been for as long as the hold.
     */
    bool alarm;
    /**
     * The channel that is most unusual, from 0.
     */
    uint8_t channel;
    /**
     * What is most unusual there: one of SNEQ_FEATURE_*.
     */
    uint8_t feature;
    /**
     * Where a band starts, in 128ths of the sample rate.
     */
    uint8_t band_from;
    /**
     * Where it ends.
     */
    uint8_t band_to;
    /**
     * How far that feature is above normal, in its own steps.
     */
    int16_t excess;
} SneqVerdict;

/**
 * What a new monitor is to be. A field that is left zero has its default.
 */
typedef struct SneqLesson {
    /**
     * The samples in a row.
     */
    uint32_t channels;
    /**
     * The rows in a window, from 8 to 32,768. By default each row is a point, of values from -128 to 127.
     */
    uint32_t window;
    /**
     * The rows from one window's start to the next one's. By default, a window.
     */
    uint32_t hop;
    /**
     * Rows a second, for the host's messages.
     */
    uint32_t rate;
    /**
     * The millionths of normal windows that may raise the alarm. By default 10,000.
     */
    uint32_t false_alarms;
    /**
     * The states to find, up to 32. By default, as many as there are.
     */
    uint8_t clusters;
} SneqLesson;

/**
 * Learns a monitor in short steps. It takes every window as normal while it is taught. After that it learns only
 * from normal windows, and from alarms that it is told to accept.
 */
typedef struct SneqLearner {
    uint64_t aligned[40];
    size_t opaque[100];
} SneqLearner;

/**
 * The two slots, and any update under way. It must not be moved or copied once it is open.
 */
typedef struct SneqStore {
    uint64_t block[40];
    size_t opaque[32];
} SneqStore;

/**
 * NOR flash that can be read as memory, and that erases to 0xFF. Offsets count from `start`. Each call returns true if
 * it worked, once reading shows its result: empty any cache first.
 */
typedef struct SneqFlash {
    /**
     * The first byte of slot A, at the start of a page. Slot B follows it.
     */
    const void *start;
    /**
     * The bytes of each slot: whole pages, and a multiple of 256.
     */
    size_t slot_bytes;
    /**
     * The bytes that `erase` clears.
     */
    size_t page_bytes;
    /**
     * Erases the page at `offset`.
     */
    bool (*erase)(void *context, size_t offset);
    /**
     * Writes 256 bytes at a multiple of 256, once after each erase. `bytes` is in RAM, at any alignment.
     */
    bool (*write)(void *context, size_t offset, const uint8_t *bytes, size_t length);
    /**
     * Null, unless the flash corrects errors and faults on a word that lost power. Then it says whether these bytes
     * can be read, and no others are.
     */
    bool (*is_readable)(void *context, size_t offset, size_t length);
    /**
     * Passed to all three.
     */
    void *context;
} SneqFlash;

/**
 * The call did its work.
 */
#define SNEQ_OK 0

/**
 * The work has steps left to run, or a window needs more samples.
 */
#define SNEQ_UNFINISHED 1

/**
 * A pointer is null or misaligned, a handle is not ready, or a count or a setting is out of range.
 */
#define SNEQ_ERROR_ARGUMENT -1

/**
 * A workspace, a buffer or a slot is too small.
 */
#define SNEQ_ERROR_MEMORY -2

/**
 * The bytes are erased, blank, or of another kind of file.
 */
#define SNEQ_ERROR_NO_MODEL -3

/**
 * The model or the monitor is cut short or damaged.
 */
#define SNEQ_ERROR_DAMAGED -4

/**
 * The model needs a newer library, or one built with SNEQ_EDGES.
 */
#define SNEQ_ERROR_UNSUPPORTED -5

/**
 * There is no such node, class, point, state or reason, or the model does not say what is popular.
 */
#define SNEQ_ERROR_NOT_FOUND -6

/**
 * The model was trained without labels.
 */
#define SNEQ_ERROR_NO_CLASSES -7

/**
 * A learner has seen too few windows, is still being taught, or has no alarm to accept.
 */
#define SNEQ_ERROR_TOO_EARLY -8

/**
 * The flash failed to erase or to write, or did not read back.
 */
#define SNEQ_ERROR_FLASH -9

/**
 * The file has no signature or another key's, or has been altered.
 */
#define SNEQ_ERROR_SIGNATURE -10

/**
 * The file is signed, and its release is below the one in use.
 */
#define SNEQ_ERROR_OLDER -11

/**
 * A refit has ended, and has changed the monitor. This is the moment to save it.
 */
#define SNEQ_CHANGED 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * A status in a few words. The text is static.
 */
const char *sneq_status_text(SneqStatus status);

/**
 * Checks the model in `bytes`, at any alignment. It may be followed by anything, so `length` can be that of a whole
 * flash region. This reads all of the model, so keep the result between queries.
 */
SneqStatus sneq_model_open(struct SneqModel *model, const void *bytes, size_t length);

/**
 * The number of nodes. Their indices start at 0.
 */
uint32_t sneq_model_nodes(const struct SneqModel *model);

/**
 * The number of values in a node's vector.
 */
size_t sneq_model_dims(const struct SneqModel *model);

/**
 * The checksum that tells one model from another, as `sneq inspect` prints it.
 */
uint32_t sneq_model_checksum(const struct SneqModel *model);

/**
 * What one unit of a vector's values stands for.
 */
float sneq_model_scale(const struct SneqModel *model);

/**
 * What stands for the model's numbering of its nodes. Store it beside a history.
 */
uint32_t sneq_model_stamp(const struct SneqModel *model);

/**
 * Whether a history that was stored under `stamp` means the same nodes in this model.
 */
bool sneq_model_keeps(const struct SneqModel *model, uint32_t stamp);

/**
 * Whether `node` has left the catalogue. It is never recommended, and still counts in a history.
 */
bool sneq_node_is_gone(const struct SneqModel *model, uint32_t node);

/**
 * Finds the node called `name`. In a model of users and items, `is_item` says which is meant.
 */
SneqStatus sneq_find_node(const struct SneqModel *model, const char *name, bool is_item, uint32_t *node);

/**
 * Writes the name of `node` to `text`, in UTF-8 and with a final zero. In a model without names it is the index.
 */
SneqStatus sneq_node_name(const struct SneqModel *model, uint32_t node, char *text, size_t capacity);

/**
 * Writes the title of `node`, in the same way. It is empty if the node has none.
 */
SneqStatus sneq_node_title(const struct SneqModel *model, uint32_t node, char *text, size_t capacity);

/**
 * Writes the name of a class, in the same way.
 */
SneqStatus sneq_class_name(const struct SneqModel *model, uint32_t class_index, char *text, size_t capacity);

/**
 * Makes `filter` allow only the `count` `nodes`, which must outlast its use. A `count` of 0 allows none, whether or
 * not `nodes` is null, and so does a list that is refused.
 */
SneqStatus sneq_filter_only(struct SneqFilter *filter, const uint32_t *nodes, size_t count);

/**
 * The workspace for queries on `model`, at any alignment: for the fast scan, or the least that will do. Each query
 * uses the fast scan if its workspace allows. The answers are the same.
 */
size_t sneq_query_workspace_bytes(const struct SneqModel *model, bool fast);

/**
 * Writes the best `k` answers for a node or a weighted set to `hits`, by falling score and then rising index, and to
 * `found` how many exist. The members are never among them. `filter` may be null.
 */
SneqStatus sneq_top_k(const struct SneqModel *model,
                      void *workspace,
                      size_t workspace_bytes,
                      const struct SneqMember *members,
                      size_t member_count,
                      const struct SneqFilter *filter,
                      struct SneqHit *hits,
                      size_t k,
                      size_t *found);

/**
 * `sneq_top_k` for a `history` of nodes, oldest first. A model that was trained `--ordered` knows how much each age
 * counts, and in any other all count alike. With `allow_seen`, the history's own nodes may be answers. An empty
 * history gets the popular nodes, and a short one leans on them.
 */
SneqStatus sneq_top_k_after(const struct SneqModel *model,
                            void *workspace,
                            size_t workspace_bytes,
                            const uint32_t *history,
                            size_t history_count,
                            bool allow_seen,
                            const struct SneqFilter *filter,
                            struct SneqHit *hits,
                            size_t k,
                            size_t *found);

/**
 * Gives the score that `sneq_top_k` would give `target`.
 */
SneqStatus sneq_score(const struct SneqModel *model,
                      void *workspace,
                      size_t workspace_bytes,
                      const struct SneqMember *members,
                      size_t member_count,
                      uint32_t target,
                      int64_t *score);

/**
 * Gives the index of the best class of `node`.
 */
SneqStatus sneq_classify(const struct SneqModel *model,
                         void *workspace,
                         size_t workspace_bytes,
                         uint32_t node,
                         uint32_t *class_index);

/**
 * `count` points of `dims` values, one after another in RAM or in memory-mapped flash.
 */
SneqStatus sneq_source_i8(struct SneqSource *source, const int8_t *values, size_t count, size_t dims);

/**
 * The same for unsigned bytes.
 */
SneqStatus sneq_source_u8(struct SneqSource *source, const uint8_t *values, size_t count, size_t dims);

/**
 * The same for 16-bit values.
 */
SneqStatus sneq_source_i16(struct SneqSource *source, const int16_t *values, size_t count, size_t dims);

/**
 * The length of the buffer, in values, that the next two calls need for points of `dims` values.
 */
size_t sneq_source_buffer_length(size_t dims);

/**
 * Points that `fetch` writes to `values` when asked, as from external flash.
 */
SneqStatus sneq_source_reader(struct SneqSource *source,
                              void (*fetch)(void *context, size_t index, int16_t *values, size_t dims),
                              void *context,
                              size_t count,
                              size_t dims,
                              int16_t *buffer,
                              size_t buffer_length);

/**
 * The `count` listed `nodes` of a model, or all of its nodes if `nodes` is null. Each has `sneq_model_dims` values.
 */
SneqStatus sneq_source_codes(struct SneqSource *source,
                             const struct SneqModel *model,
                             const uint32_t *nodes,
                             size_t count,
                             int16_t *buffer,
                             size_t buffer_length);

/**
 * The memory for the sketches of `count` points, at any alignment.
 */
size_t sneq_sketch_bytes(size_t count, size_t bits);

/**
 * An empty list of sign sketches. `bits` is a multiple of 32, at most 4096, and is what a clustering sees as `dims`.
 */
SneqStatus sneq_source_sketches(struct SneqSource *source, size_t bits, void *memory, size_t memory_bytes);

/**
 * Sketches one more point, which need not be kept.
 */
SneqStatus sneq_sketch_push(struct SneqSource *source, const int16_t *point, size_t dims);

/**
 * `sneq_top_k` for any `query`.
 */
SneqStatus sneq_ask(const struct SneqModel *model,
                    void *workspace,
                    size_t workspace_bytes,
                    const struct SneqQuery *query,
                    const struct SneqFilter *filter,
                    struct SneqHit *hits,
                    size_t k,
                    size_t *found);

/**
 * `sneq_ask` among about so many `nodes`: those of the cells that suit the query best. Scores are exact, but a good
 * node may be missed. A model that was not exported `--with-cells` is searched whole.
 */
SneqStatus sneq_ask_in_cells(const struct SneqModel *model,
                             void *workspace,
                             size_t workspace_bytes,
                             uint32_t nodes,
                             const struct SneqQuery *query,
                             const struct SneqFilter *filter,
                             struct SneqHit *hits,
                             size_t k,
                             size_t *found);

/**
 * Gives the node of the query's history that counted most for `node`. With no history, there is none to be found.
 */
SneqStatus sneq_explain(const struct SneqModel *model,
                        void *workspace,
                        size_t workspace_bytes,
                        const struct SneqQuery *query,
                        uint32_t node,
                        uint32_t *reason);

/**
 * How many hits to ask for, so that `sneq_diversify` picks the `k` that `sneq recommend --diverse` does: at most
 * 4 k + 10.
 */
size_t sneq_diverse_pool(size_t k, uint8_t percent);

/**
 * Picks `k` of the `count` best `hits`, trading score for variety by `percent`, from 0 to 100. They are moved to the
 * front, best first, and `found` is how many exist. With a `percent` above 0, that is at most 1,000.
 */
SneqStatus sneq_diversify(const struct SneqModel *model,
                          void *workspace,
                          size_t workspace_bytes,
                          struct SneqHit *hits,
                          size_t count,
                          size_t k,
                          uint8_t percent,
                          size_t *found);

/**
 * The sign of each inner product: 1 bit a pair.
 */
const struct SneqKernel *sneq_kernel_sign(void);

/**
 * -1, 0 or 1: 2 bits a pair, or less as it thins.
 */
const struct SneqKernel *sneq_kernel_binary(void);

/**
 * 2, 3 or 4 `bits` a pair. Null for any other number.
 */
const struct SneqKernel *sneq_kernel_quantised(uint32_t bits);

/**
 * Only the large inner products, in 8 bits.
 */
const struct SneqKernel *sneq_kernel_sparse(void);

/**
 * Each point's ten nearest: 20 bytes a point.
 */
const struct SneqKernel *sneq_kernel_neighbours(void);

/**
 * The inner products themselves, which are never stored.
 */
const struct SneqKernel *sneq_kernel_linear(void);

/**
 * The workspace, at any alignment, that is enough for any `count` points of `dims` values, or 0 if the settings do
 * not suit them. The binary and sparse kernels often need less.
 */
size_t sneq_cluster_workspace_bytes(const struct SneqSettings *settings, size_t count, size_t dims);

/**
 * Prepares to cluster `source`. The work is done by `sneq_cluster_step`.
 */
SneqStatus sneq_cluster_start(struct SneqClusterer *clusterer,
                              const struct SneqSettings *settings,
                              struct SneqSource *source,
                              void *workspace,
                              size_t workspace_bytes);

/**
 * Does a bounded amount of work on the same `source`. Call it for as long as it gives SNEQ_UNFINISHED.
 */
SneqStatus sneq_cluster_step(struct SneqClusterer *clusterer, struct SneqSource *source);

/**
 * Gives the labels, once the steps are done.
 */
SneqStatus sneq_cluster_result(const struct SneqClusterer *clusterer, struct SneqClustering *result);

/**
 * Labels point `index` of `new_points` with no refit. That is a second source, of the same kind as `source`.
 */
SneqStatus sneq_cluster_assign(struct SneqClusterer *clusterer,
                               struct SneqSource *source,
                               struct SneqSource *new_points,
                               size_t index,
                               struct SneqAssignment *assignment);

/**
 * The length of the buffer that watching with this monitor takes, or 0 if it does not open.
 */
size_t sneq_watch_buffer_length(const void *monitor, size_t length);

/**
 * Checks the bytes of `monitor`, at any alignment and followed by anything, and starts to watch with it. A state or
 * an alarm changes only once `hold` windows in a row agree.
 */
SneqStatus sneq_watch_start(struct SneqWatcher *watcher,
                            const void *monitor,
                            size_t length,
                            uint16_t hold,
                            int16_t *buffer,
                            size_t buffer_length);

/**
 * Takes from `samples` until a window ends, and gives the verdict on it; or takes them all, and gives SNEQ_UNFINISHED.
 */
SneqStatus sneq_watch_push(struct SneqWatcher *watcher, struct SneqSamples *samples, struct SneqVerdict *verdict);

/**
 * Forgets the window under way, as after a gap in the stream.
 */
SneqStatus sneq_watch_gap(struct SneqWatcher *watcher);

/**
 * The memory, at any alignment, in which a learner keeps `windows` windows, from 16 to 1,024; or 0 if a field of
 * `lesson` is out of range.
 */
size_t sneq_learn_memory_bytes(const struct SneqLesson *lesson, size_t windows);

/**
 * Starts to be taught, and keeps as many windows as `memory` has room for. `hold` is as in `sneq_watch_start`.
 */
SneqStatus sneq_learn_start(struct SneqLearner *learner,
                            const struct SneqLesson *lesson,
                            uint16_t hold,
                            void *memory,
                            size_t memory_bytes);

/**
 * Goes on from the bytes of `monitor`, as after a power cut. They are copied, so their flash may be written again.
 */
SneqStatus sneq_learn_resume(struct SneqLearner *learner,
                             const void *monitor,
                             size_t length,
                             uint16_t hold,
                             void *memory,
                             size_t memory_bytes);

/**
 * Takes from `samples` until a window ends or none are left. Gives SNEQ_UNFINISHED if no window ended, or if there is
 * no monitor to judge it yet.
 */
SneqStatus sneq_learn_push(struct SneqLearner *learner, struct SneqSamples *samples, struct SneqVerdict *verdict);

/**
 * Forgets the window under way, as after a gap in the stream.
 */
SneqStatus sneq_learn_gap(struct SneqLearner *learner);

/**
 * Does a bounded part of any refit that is due. Gives SNEQ_UNFINISHED while there is more, and SNEQ_CHANGED when a
 * taught monitor has changed.
 */
SneqStatus sneq_learn_step(struct SneqLearner *learner);

/**
 * Stops taking every window as normal. The steps that follow make the monitor.
 */
SneqStatus sneq_learn_finish_teaching(struct SneqLearner *learner);

/**
 * Makes the latest alarm normal, as part of `state` or as SNEQ_NEW_STATE, and gives that state's number.
 * The monitor changes at once, with no step to say so: save it now.
 */
SneqStatus sneq_learn_accept(struct SneqLearner *learner, uint8_t state, uint8_t *number);

/**
 * Gives the bytes of its monitor, to be saved. They lie in its memory, until the next call on it.
 */
SneqStatus sneq_learn_monitor(struct SneqLearner *learner, const uint8_t **monitor, size_t *length);

/**
 * Opens the two slots of `flash`, which is copied, for any model or monitor. Nothing is written, and blank flash needs
 * no formatting.
 */
SneqStatus sneq_store_open(struct SneqStore *store, const struct SneqFlash *flash);

/**
 * Opens them for only the files that a public key signed, and never for a lower release than the one in use. `key` is
 * the SNEQ_KEY_BYTES that `sneq inspect KEY.pub` prints, and is copied. This and each commit verify a whole file, which
 * takes up to 6 KiB of stack.
 */
SneqStatus sneq_store_open_signed(struct SneqStore *store, const struct SneqFlash *flash, const uint8_t *key);

/**
 * Where the file in use lies, for `sneq_model_open` or `sneq_watch_start`. It stays there until the next commit, even
 * while an update arrives. With none, the status is SNEQ_ERROR_NO_MODEL, or says what is wrong with it.
 */
SneqStatus sneq_store_file(const struct SneqStore *store, const uint8_t **file, size_t *length);

/**
 * The release in use, below which updates are refused. It is 0 with no key or no file.
 */
uint32_t sneq_store_release(const struct SneqStore *store);

/**
 * Starts to write a file of exactly `length` bytes to the spare slot. Any update under way is abandoned.
 */
SneqStatus sneq_update_begin(struct SneqStore *store, size_t length);

/**
 * Appends any number of bytes, erasing pages as they are reached. After an error, begin again.
 */
SneqStatus sneq_update_write(struct SneqStore *store, const void *bytes, size_t length);

/**
 * Checks the new file, with its signature if there is a key, and puts it to use. If it is refused, the old one stays.
 * Whatever the status, ask `sneq_store_file` again and open what it gives.
 */
SneqStatus sneq_update_commit(struct SneqStore *store);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SNEQ_H */
