/* The store with no key, on a flash that loses power and then cannot read the page that it was changing. */
#include "expect.h"
#include "sneq.h"
#include "updates.h"

enum { SLOT = 3072 };

typedef struct {
    uint8_t bytes[2 * SLOT];
    size_t page_bytes;
    /* The erases and writes that still work. */
    int power;
    /* The byte at which power failed. */
    size_t torn;
} Chip;

static Chip chip;
static SneqStore store;
static SneqFlash flash;

static bool has_power(size_t offset) {
    if (chip.power-- == 0) {
        chip.torn = offset;
    }
    return chip.power >= 0;
}

static bool erase_page(void *context, size_t offset) {
    EXPECT(context == &chip && offset % chip.page_bytes == 0 && offset < 2 * SLOT);
    if (!has_power(offset)) {
        return false;
    }
    for (size_t at = offset; at < offset + chip.page_bytes; at++) {
        chip.bytes[at] = 0xff;
        chip.torn = chip.torn == at ? SIZE_MAX : chip.torn;
    }
    return true;
}

static bool write_bytes(void *context, size_t offset, const uint8_t *bytes, size_t length) {
    EXPECT(context == &chip && offset % 256 == 0 && length == 256 && offset < 2 * SLOT);
    /* The bytes look right even if they are torn. */
    for (size_t at = 0; at < length; at++) {
        EXPECT(chip.bytes[offset + at] == 0xff);
        chip.bytes[offset + at] = bytes[at];
    }
    return has_power(offset);
}

static bool is_readable(void *context, size_t offset, size_t length) {
    EXPECT(context == &chip && offset + length <= 2 * SLOT);
    return chip.torn < offset || chip.torn >= offset + length;
}

static void reset_chip(size_t page_bytes) {
    for (size_t at = 0; at < 2 * SLOT; at++) {
        chip.bytes[at] = 0;
    }
    chip.page_bytes = flash.page_bytes = page_bytes;
    chip.power = 1000;
    chip.torn = SIZE_MAX;
    flash.start = chip.bytes;
    flash.slot_bytes = SLOT;
    flash.erase = erase_page;
    flash.write = write_bytes;
    flash.is_readable = is_readable;
    flash.context = &chip;
    EXPECT(sneq_store_open(&store, &flash) == SNEQ_OK);
}

#define SAVE(file) save((file), sizeof(file))
#define USES(file) uses((file), sizeof(file))

static SneqStatus save(const uint8_t *file, size_t length) {
    SneqStatus status = sneq_update_begin(&store, length);
    status = status == SNEQ_OK ? sneq_update_write(&store, file, length) : status;
    return status == SNEQ_OK ? sneq_update_commit(&store) : status;
}

static bool uses(const uint8_t *expected, size_t expected_length) {
    const uint8_t *file;
    size_t length;
    bool is_same = sneq_store_file(&store, &file, &length) == SNEQ_OK && length == expected_length;
    for (size_t at = 0; is_same && at < length; at++) {
        is_same = file[at] == expected[at] && (size_t)(file + at - chip.bytes) != chip.torn;
    }
    return is_same;
}

static void misuse(void) {
    static SneqStore copy;
    const uint8_t *file;
    size_t length;
    EXPECT(sneq_update_begin(&store, 10) == SNEQ_ERROR_ARGUMENT && sneq_store_release(NULL) == 0);
    reset_chip(1024);
    EXPECT(sneq_store_file(&store, &file, &length) == SNEQ_ERROR_NO_MODEL);
    EXPECT(sneq_update_write(&store, release_5, 1) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_update_commit(&store) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_update_begin(&store, SLOT + 1) == SNEQ_ERROR_MEMORY);

    EXPECT(SAVE(release_5) == SNEQ_OK && USES(release_5) && sneq_store_release(&store) == 0);
    EXPECT(sneq_store_file(&store, NULL, &length) == SNEQ_ERROR_ARGUMENT);
    EXPECT(save(release_4, 300) == SNEQ_ERROR_DAMAGED && save(public_key, 32) == SNEQ_ERROR_NO_MODEL);
    EXPECT(sneq_update_begin(&store, 2) == SNEQ_OK && sneq_update_write(&store, release_4, 3) == SNEQ_ERROR_ARGUMENT);
    EXPECT(sneq_update_write(&store, release_4, 1) == SNEQ_OK && sneq_update_commit(&store) == SNEQ_ERROR_ARGUMENT);
    EXPECT(USES(release_5));

    /* With B in use, a whole file that is not committed must not make B the spare slot. */
    EXPECT(SAVE(monitor) == SNEQ_OK && sneq_update_begin(&store, sizeof release_4) == SNEQ_OK);
    EXPECT(sneq_update_write(&store, release_4, sizeof release_4) == SNEQ_OK && USES(monitor));
    EXPECT(sneq_update_begin(&store, sizeof release_4) == SNEQ_OK && USES(monitor));
    /* Nor must one whose transfer is padded, and so is whole before its last byte. */
    EXPECT(sneq_update_begin(&store, SLOT) == SNEQ_OK && sneq_update_write(&store, release_4, sizeof release_4) == SNEQ_OK);
    EXPECT(sneq_update_write(&store, release_5, 300) == SNEQ_OK && sneq_update_begin(&store, SLOT) == SNEQ_OK);
    EXPECT(sneq_update_write(&store, release_5, 300) == SNEQ_OK && USES(monitor));

    for (size_t at = 0; at < sizeof copy; at++) {
        ((volatile uint8_t *)&copy)[at] = ((const uint8_t *)&store)[at];
    }
    EXPECT(sneq_update_write(&copy, release_4, 1) == SNEQ_ERROR_ARGUMENT);

    EXPECT(sneq_store_open(&store, NULL) == SNEQ_ERROR_ARGUMENT && !USES(monitor));
    static const size_t bad_sizes[][2] = {{SLOT, 0}, {SLOT, 2048}, {0, 1024}, {128, 128}, {SIZE_MAX / 2 + 1, 1024}};
    for (size_t index = 0; index < LENGTH(bad_sizes); index++) {
        flash.slot_bytes = bad_sizes[index][0];
        flash.page_bytes = bad_sizes[index][1];
        EXPECT(sneq_store_open(&store, &flash) == SNEQ_ERROR_ARGUMENT);
    }
    reset_chip(1024);
    flash.erase = NULL;
    EXPECT(sneq_store_open(&store, &flash) == SNEQ_ERROR_ARGUMENT);
}

static void lose_power(size_t page_bytes, bool into_a) {
    SneqStatus status = SNEQ_ERROR_FLASH;
    for (int power = 0; status == SNEQ_ERROR_FLASH; power++) {
        reset_chip(page_bytes);
        EXPECT(!into_a || SAVE(monitor) == SNEQ_OK);
        EXPECT(SAVE(release_5) == SNEQ_OK);
        chip.power = power;
        status = SAVE(not_signed);
        chip.power = 1000;
        EXPECT(sneq_store_open(&store, &flash) == SNEQ_OK);
        EXPECT(USES(not_signed) || (status == SNEQ_ERROR_FLASH && USES(release_5)));
        EXPECT(SAVE(release_6) == SNEQ_OK && USES(release_6));
    }
    EXPECT(status == SNEQ_OK);
}

int main(void) {
    static const size_t page_sizes[] = {128, 768, 1024, SLOT};
    misuse();
    for (size_t index = 0; index < LENGTH(page_sizes); index++) {
        lose_power(page_sizes[index], false);
        lose_power(page_sizes[index], true);
    }
    return 0;
}
