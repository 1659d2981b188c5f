/* Counts the instructions of CMSIS-DSP's dot product and emlearn's nearest neighbours on QEMU's Cortex-M4.
 * `cargo xtask firmware peers` builds it, and loads a `struct Work` at WORK. */
#include <arm_acle.h>

/* CMSIS-DSP's package leaves out CMSIS-Core, which has these two. */
#define __SMLAD __smlad
#define __SXTB16 __sxtb16
#include "BasicMathFunctions/arm_dot_prod_q7.c"
#include "board.h"
#include "eml_neighbors.h"

enum { TOP = 10 };

/* Vectors in both widths, and the first few images likewise. */
struct Work {
    int8_t vectors[NODES][DIMS];
    int16_t wide_vectors[NODES][DIMS];
    int8_t images[IMAGES][PIXELS];
    int16_t wide_images[IMAGES][PIXELS];
};
static struct Work *const work = (struct Work *)WORK;
static EmlNeighborsDistanceItem distances[NODES];

/* The timer's control, value and reload. It counts down 6.4 ticks an instruction. */
static volatile uint32_t *const timer = (uint32_t *)0x40000000;

/* Runs `job`, and prints what it gave and its instructions for so many `units`. */
static void count(const char *name, int32_t (*job)(void), int32_t units) {
    uint32_t before = timer[1];
    int32_t answer = job();
    uint32_t ticks = before - timer[1];
    const int64_t figures[] = {(int64_t)ticks * 10 / 64, units};
    print("cost ");
    print(name);
    for (int figure = 0; figure < 2; figure++) {
        print(" ");
        print_number(figures[figure]);
    }
    print("\n");
    print(name);
    print(" gives ");
    print_number(answer);
    print("\n");
}

/* The tenth largest product with the first vector. */
static int32_t top_by_cmsis(void) {
    int32_t best[TOP], product;
    for (int rank = 0; rank < TOP; rank++) {
        best[rank] = INT32_MIN;
    }
    for (int node = 0; node < NODES; node++) {
        arm_dot_prod_q7(work->vectors[0], work->vectors[node], DIMS, &product);
        for (int rank = TOP - 1; rank >= 0 && product > best[rank]; rank--) {
            if (rank < TOP - 1) {
                best[rank + 1] = best[rank];
            }
            best[rank] = product;
        }
    }
    return best[TOP - 1];
}

/* The tenth least distance from the first vector. */
static int32_t top_by_emlearn(void) {
    EmlNeighborsModel model = {DIMS, NODES, NODES, work->wide_vectors[0], NULL, TOP};
    eml_neighbors_infer(&model, work->wide_vectors[0], DIMS, distances, NODES);
    eml_neighbors_sort_distances(distances, NODES);
    return (int32_t)distances[TOP - 1].distance;
}

/* The largest product of two images. */
static int32_t kernel_by_cmsis(void) {
    int32_t largest = 0, product;
    for (int pair = 0; pair < IMAGES * IMAGES; pair++) {
        arm_dot_prod_q7(work->images[pair / IMAGES], work->images[pair % IMAGES], PIXELS, &product);
        largest = product > largest ? product : largest;
    }
    return largest;
}

/* The distance between the first image and the last. */
static int32_t kernel_by_emlearn(void) {
    EmlNeighborsModel model = {PIXELS, IMAGES, IMAGES, work->wide_images[0], NULL, TOP};
    for (int image = 0; image < IMAGES; image++) {
        eml_neighbors_infer(&model, work->wide_images[image], PIXELS, distances, IMAGES);
    }
    return (int32_t)distances[0].distance;
}

int main(void) {
    timer[2] = UINT32_MAX;
    timer[0] = 1;
    count("cmsis-top", top_by_cmsis, NODES);
    count("emlearn-top", top_by_emlearn, NODES);
    count("cmsis-kernel", kernel_by_cmsis, IMAGES * IMAGES * PIXELS);
    count("emlearn-kernel", kernel_by_emlearn, IMAGES * IMAGES * PIXELS);
    return 0;
}
