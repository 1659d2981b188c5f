/* A device that takes signed models as they arrive in packets, and answers from the old one meanwhile.
 *
 * updates.h stands in for the radio. It defines `public_key`, from `sneq inspect KEY.pub`, and some files.
 */
#include "board.h"
#include "sneq.h"
#include "updates.h"

enum { PAGE = 1024, SLOT = 4 * PAGE, PACKET = 20 };

/* RAM stands in for the chip's flash. */
static uint8_t pages[2 * SLOT];
static SneqStore store;
static SneqModel model;

static bool erase_page(void *context, size_t offset) {
    (void)context;
    for (size_t at = 0; at < PAGE; at++) {
        pages[offset + at] = 0xff;
    }
    return true;
}

static bool write_bytes(void *context, size_t offset, const uint8_t *bytes, size_t length) {
    (void)context;
    for (size_t at = 0; at < length; at++) {
        pages[offset + at] &= bytes[at];
    }
    return true;
}

static SneqStatus open_model(void) {
    const uint8_t *file;
    size_t length;
    const SneqStatus status = sneq_store_file(&store, &file, &length);
    return status == SNEQ_OK ? sneq_model_open(&model, file, length) : status;
}

static void start(void) {
    static const SneqFlash flash = {pages, SLOT, PAGE, erase_page, write_bytes, NULL, NULL};
    if (sneq_store_open_signed(&store, &flash, public_key) != SNEQ_OK) {
        stop(1);
    }
    /* A new device has none. */
    open_model();
}

static void receive(const uint8_t *file, size_t length) {
    SneqStatus status = sneq_update_begin(&store, length);
    for (size_t at = 0; at < length && status == SNEQ_OK; at += PACKET) {
        status = sneq_update_write(&store, file + at, length - at < PACKET ? length - at : PACKET);
    }
    if (status == SNEQ_OK) {
        status = sneq_update_commit(&store);
        open_model();
    }
    print(sneq_status_text(status));
    print(": release ");
    print_number(sneq_store_release(&store));
    print(", model ");
    print_number(sneq_model_checksum(&model));
    print("\n");
}

int main(void) {
    start();
    receive(release_5, sizeof release_5);
    receive(not_signed, sizeof not_signed);
    receive(altered, sizeof altered);
    receive(theirs, sizeof theirs);
    start();
    receive(release_4, sizeof release_4);
    receive(release_6, sizeof release_6);
    return 0;
}
