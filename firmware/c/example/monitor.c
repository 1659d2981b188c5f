/* A sensor node: it learns what is normal, loses power, watches, and is told to accept an alarm.
 *
 * recordings.h stands in for the sensor. It defines CHANNELS, WINDOW and RATE, and the samples `healthy` and `later`.
 */
#include "board.h"
#include "recordings.h"
#include "sneq.h"

#define SAMPLES_OF(array) ((SneqSamples){(array), sizeof(array) / sizeof *(array)})

static SneqLearner learner;
static uint8_t memory[64 * 1024];
static uint8_t flash[SNEQ_MONITOR_MAX_BYTES];

static void check(SneqStatus status) {
    if (status < 0) {
        print(sneq_status_text(status));
        stop(1);
    }
}

/* A real node saves through a SneqStore, as update.c does, so that a power cut leaves a whole monitor. */
static void save(void) {
    const uint8_t *monitor;
    size_t length;
    check(sneq_learn_monitor(&learner, &monitor, &length));
    for (size_t at = 0; at < length; at++) {
        flash[at] = monitor[at];
    }
}

/* A busy node takes only a few steps between windows. */
static void refit(void) {
    SneqStatus status;
    while ((status = sneq_learn_step(&learner)) == SNEQ_UNFINISHED) {
        /* Feed the watchdog. */
    }
    check(status);
    if (status == SNEQ_CHANGED) {
        save();
    }
}

static void print_verdict(const SneqVerdict *verdict) {
    print_number(verdict->state);
    print(",");
    print_number(verdict->novelty);
    print(verdict->alarm ? ",1\n" : ",0\n");
}

static void teach(SneqSamples samples) {
    const SneqLesson lesson = {.channels = CHANNELS, .window = WINDOW, .rate = RATE};
    SneqVerdict ignored;
    check(sneq_learn_start(&learner, &lesson, 1, memory, sizeof memory));
    while (samples.count > 0) {
        check(sneq_learn_push(&learner, &samples, &ignored));
        refit();
    }
    check(sneq_learn_finish_teaching(&learner));
    refit();
}

static void lose_power(void) {
    for (size_t at = 0; at < sizeof memory; at++) {
        memory[at] = (uint8_t)at;
    }
}

/* Watches, and goes on learning. */
static void guard(SneqSamples samples) {
    SneqVerdict verdict;
    check(sneq_learn_resume(&learner, flash, sizeof flash, 1, memory, sizeof memory));
    while (sneq_learn_push(&learner, &samples, &verdict) == SNEQ_OK) {
        print_verdict(&verdict);
        refit();
    }
}

static void accept(void) {
    uint8_t state;
    check(sneq_learn_accept(&learner, SNEQ_NEW_STATE, &state));
    save();
    print("accepted as state ");
    print_number(state);
    print("\n");
}

/* Only watches, which takes little more RAM than a window. */
static void watch(SneqSamples samples) {
    static int16_t buffer[CHANNELS * WINDOW + 128];
    SneqWatcher watcher;
    SneqVerdict verdict;
    check(sneq_watch_start(&watcher, flash, sizeof flash, 1, buffer, sizeof buffer / sizeof *buffer));
    while (sneq_watch_push(&watcher, &samples, &verdict) == SNEQ_OK) {
        print_verdict(&verdict);
    }
}

int main(void) {
    teach(SAMPLES_OF(healthy));
    lose_power();
    guard(SAMPLES_OF(later));
    accept();
    lose_power();
    watch(SAMPLES_OF(later));
    return 0;
}
