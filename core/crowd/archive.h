// A crowd as bytes. One set of functions both writes and reads, so the two cannot differ. Numbers
// are little-endian, and a text is its length plus 1, or 0 for none, then its bytes and a zero.
#pragma once

#include "crowd/crowd.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

typedef struct {
    nav_search *search; // NULL when writing
    const nav_grid *grid;
    uint8_t *bytes; // NULL when only measuring
    size_t at, size;
    uint32_t format;
    const char *fault; // the first thing read that cannot be
    bool out_of_memory;
    const nav_grid *crowd_grid; // when writing: the revision whose profiles the crowd counts
} archive;

static inline bool is_reading(const archive *file) {
    return file->search;
}

static inline bool is_sound(const archive *file) {
    return !file->fault && !file->out_of_memory;
}

static inline bool require(archive *file, bool holds, const char *what) {
    if (!holds && is_reading(file) && !file->fault) file->fault = what;
    return is_sound(file);
}

static inline void pass(archive *file, void *value, size_t size) {
    if (!is_reading(file) && file->bytes) memcpy(file->bytes + file->at, value, size);
    if (is_reading(file) && !require(file, size <= file->size - file->at, "length")) return;
    if (is_reading(file)) memcpy(value, file->bytes + file->at, size);
    file->at += size;
}

// For members whose size is the same everywhere.
#define PASS(file, member) pass(file, &(member), sizeof(member))

// For counts, enums and flags, from 0 to `most`. Writing leaves the member untouched.
#define PASS_UP_TO(file, member, most)                                                             \
    do {                                                                                           \
        uint32_t whole = (uint32_t)(member);                                                       \
        PASS(file, whole);                                                                         \
        if (require(file, whole <= (most), "count or kind") && is_reading(file))                   \
            (member) = (__typeof__(member))whole;                                                  \
    } while (0)

static inline void pass_float(archive *file, float *value, float low, float high) {
    PASS(file, *value);
    require(file, *value >= low && *value <= high, "number");
}

static inline void pass_vec(archive *file, vec *value) {
    pass_float(file, &value->x, -2 * NAV_MAX_SPEED, 2 * NAV_MAX_SPEED);
    pass_float(file, &value->y, -2 * NAV_MAX_SPEED, 2 * NAV_MAX_SPEED);
}

static inline void pass_point(archive *file, nav_point *point) {
    PASS(file, *point);
    require(file, fabs(point->x) <= 3.0 * NAV_MAX_OFFSET && fabs(point->y) <= 3.0 * NAV_MAX_OFFSET,
            "point");
}

static inline void pass_radius(archive *file, double *radius) {
    PASS(file, *radius);
    require(file, *radius >= 0 && *radius <= NAV_MAX_BODY_CELLS + 1e-6, "radius");
}

// A text that is read points into the bytes.
static inline void pass_text(archive *file, const char **text) {
    size_t size = *text ? strlen(*text) + 1 : 0;
    PASS_UP_TO(file, size, UINT16_MAX);
    if (!size) return;
    if (!is_reading(file)) {
        pass(file, (char *)*text, size);
    } else if (require(file, size <= file->size - file->at && !file->bytes[file->at + size - 1],
                       "text")) {
        *text = (const char *)file->bytes + file->at;
        file->at += size;
    }
}

// `behaviour` may point to NULL.
void nav_pass_tree(archive *file, const nav_behaviour **behaviour);
void nav_pass_tree_state(archive *file, tree_state *state, const nav_behaviour *behaviour);
