#pragma once

#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Takes the first byte of the input, or 0 if it has run out.
static inline uint8_t take_byte(text *input) {
    if (!input->size) return 0;
    input->size--;
    return (uint8_t)*input->data++;
}

// Sends bytes to a new daemon that has a grid, in pieces of a size that `cut` picks.
static inline void send_to_daemon(uint8_t cut, text input) {
    static rig r;
    rig_start(&r, NULL);
    rig_set_up(&r);
    size_t piece = cut ? cut + input.size / 64 : SIZE_MAX;
    rig_converse(&r, (conversation){input, piece, .hangs_up = true});
    rig_stop(&r);
}

// As send_to_daemon, with the input's first byte as `cut`, and `opening` before the rest.
static inline void send_after_opening(const char *opening, text input) {
    uint8_t cut = take_byte(&input);
    buffer bytes = {.memory = nav_memory_create(NULL)};
    buffer_append_string(&bytes, opening);
    buffer_append(&bytes, input.data, input.size);
    send_to_daemon(cut, buffer_text(&bytes));
    buffer_free(&bytes);
    nav_memory_destroy(bytes.memory);
}

// One daemon for the whole run, for targets whose inputs leave nothing for the next to find.
static inline rig *lasting_rig(void) {
    static rig r;
    if (!r.memory) rig_start(&r, NULL);
    return &r;
}
