// A row of a tile as one value, made of as many vectors as the SIMD level needs. The file that
// includes this one defines:
//
// - lane, vector, VECTOR_LANES: an unsigned integer, and a vector of that many, which takes C's
//   arithmetic operators
// - vector_min(a, b), vector_least(a), vector_where_equal(a, b, yes, no)
// - vector_less(a, b): a bit for each lane
// - vector_mask(a, bits): `a`, with UNREACHED or more in the lanes whose bit is clear
// - vector_min_where(a, b, bits): `a`, lowered to `b` in the lanes whose bit is set
// - vector_later(a, b): the lanes of a:b from the second on
// - vector_earlier(a, b): the lanes of a:b from the last of `a` on
// - vector_of_shorts(shorts)
// - vector_of_bytes(bytes), vector_of_floats(floats): costs, as the bits of a float in each lane
// - vector_weigh(costs, scale): as `weigh` does
// - vector_climb(from, to): of heights as such bits, the rise, or 0 for a fall or a NaN
// - vectors_transpose(vectors): of VECTOR_LANES vectors, in place
#pragma once

#include "sweep/sweep.h"

enum { VECTORS = TILE / VECTOR_LANES };
#define UNREACHED ((lane)1 << (8 * sizeof(lane) - 1))
#define EACH_VECTOR(i) _Pragma("GCC unroll 4") for (int i = 0; i < VECTORS; i++)

typedef struct {
    vector vectors[VECTORS];
} row;

ALWAYS_INLINE row row_load(const lane *lanes) {
    row result;
    EACH_VECTOR(i) memcpy(&result.vectors[i], lanes + i * VECTOR_LANES, sizeof(vector));
    return result;
}

ALWAYS_INLINE void row_store(lane *lanes, row a) {
    EACH_VECTOR(i) memcpy(lanes + i * VECTOR_LANES, &a.vectors[i], sizeof(vector));
}

ALWAYS_INLINE row row_splat(lane value) {
    row result;
    EACH_VECTOR(i) result.vectors[i] = (vector){0} + value;
    return result;
}

ALWAYS_INLINE row row_add(row a, row b) {
    EACH_VECTOR(i) a.vectors[i] += b.vectors[i];
    return a;
}

ALWAYS_INLINE row row_subtract(row a, row b) {
    EACH_VECTOR(i) a.vectors[i] -= b.vectors[i];
    return a;
}

ALWAYS_INLINE row row_times(row a, lane factor) {
    EACH_VECTOR(i) a.vectors[i] *= factor;
    return a;
}

ALWAYS_INLINE row row_min(row a, row b) {
    EACH_VECTOR(i) a.vectors[i] = vector_min(a.vectors[i], b.vectors[i]);
    return a;
}

// No lane of `a` is above UNREACHED.
ALWAYS_INLINE row row_min_where(row a, row b, unsigned bits) {
    EACH_VECTOR(i)
    a.vectors[i] = vector_min_where(a.vectors[i], b.vectors[i], bits >> i * VECTOR_LANES);
    return a;
}

ALWAYS_INLINE row row_shift_down(row a, int bits) {
    EACH_VECTOR(i) a.vectors[i] >>= bits;
    return a;
}

ALWAYS_INLINE row row_of_shorts(const uint16_t shorts[TILE]) {
    row result;
    EACH_VECTOR(i) result.vectors[i] = vector_of_shorts(shorts + i * VECTOR_LANES);
    return result;
}

ALWAYS_INLINE row row_max(row a, row b) {
    return row_subtract(row_add(a, b), row_min(a, b));
}

// Collects the bits in which two rows differ.
ALWAYS_INLINE vector note_change(vector changed, row a, row b) {
    EACH_VECTOR(i) changed |= a.vectors[i] ^ b.vectors[i];
    return changed;
}

ALWAYS_INLINE bool has_any_bit(vector a) {
    return vector_less((vector){0}, a);
}

ALWAYS_INLINE unsigned row_less(row a, row b) {
    unsigned bits = 0;
    EACH_VECTOR(i) bits |= vector_less(a.vectors[i], b.vectors[i]) << i * VECTOR_LANES;
    return bits;
}

ALWAYS_INLINE row row_mask(row a, unsigned bits) {
    EACH_VECTOR(i) a.vectors[i] = vector_mask(a.vectors[i], bits >> i * VECTOR_LANES);
    return a;
}

ALWAYS_INLINE row row_where_equal(row a, row b, row yes, row no) {
    EACH_VECTOR(i)
    a.vectors[i] = vector_where_equal(a.vectors[i], b.vectors[i], yes.vectors[i], no.vectors[i]);
    return a;
}

// Moves each value one lane up or down. UNREACHED comes in at the end.
ALWAYS_INLINE row row_up(row a) {
    row result;
    EACH_VECTOR(i)
    result.vectors[i] =
        vector_earlier(i ? a.vectors[i - 1] : (vector){0} + UNREACHED, a.vectors[i]);
    return result;
}

ALWAYS_INLINE row row_down(row a) {
    row result;
    EACH_VECTOR(i)
    result.vectors[i] =
        vector_later(a.vectors[i], i + 1 < VECTORS ? a.vectors[i + 1] : (vector){0} + UNREACHED);
    return result;
}

ALWAYS_INLINE lane row_least(row a) {
    vector least = a.vectors[0];
    EACH_VECTOR(i) least = vector_min(least, a.vectors[i]);
    return vector_least(least);
}

ALWAYS_INLINE row row_weigh(row costs, float scale) {
    EACH_VECTOR(i) costs.vectors[i] = vector_weigh(costs.vectors[i], scale);
    return costs;
}

// A cliff's weight may be out of range, but its lane is shut.
ALWAYS_INLINE row row_climb(row from, row to, float scale) {
    EACH_VECTOR(i) from.vectors[i] = vector_climb(from.vectors[i], to.vectors[i]);
    return row_weigh(from, scale);
}

static inline lane lane_of_cost(float cost) {
    uint32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return bits;
}

// The costs of the row of a tile that starts at `index`. Those of walls mean nothing.
ALWAYS_INLINE row row_of_costs(const cell_block *block, cells_form form, int index) {
    row result = row_splat(lane_of_cost(block->stats.max_cost));
    EACH_VECTOR(i) {
        int first = index + i * VECTOR_LANES;
        if (form == CELLS_BYTES) result.vectors[i] = vector_of_bytes(block->costs + first);
        if (form == CELLS_FLOATS) result.vectors[i] = vector_of_floats(cells_floats(block) + first);
    }
    return result;
}

// The strides are in lanes.
ALWAYS_INLINE void transpose_lanes(lane *to, const lane *from, int stride) {
    for (int y = 0; y < TILE; y += VECTOR_LANES)
        for (int x = 0; x < TILE; x += VECTOR_LANES) {
            vector block[VECTOR_LANES];
#pragma GCC unroll 16
            for (int i = 0; i < VECTOR_LANES; i++)
                memcpy(&block[i], from + (y + i) * stride + x, sizeof(vector));
            vectors_transpose(block);
#pragma GCC unroll 16
            for (int i = 0; i < VECTOR_LANES; i++)
                memcpy(to + (x + i) * stride + y, &block[i], sizeof(vector));
        }
}

static void transpose_tile(lane *to, const lane *from) {
    transpose_lanes(to, from, TILE);
}

// A tile's 16 bits of each row of moves. Successive rows are MASK_STRIDE apart.
typedef uint16_t __attribute__((may_alias)) mask_word;
enum { MASK_STRIDE = CHUNK / TILE };

static inline const mask_word *mask_words_of(const uint64_t moves[CHUNK], nav_cell first) {
    return (const mask_word *)(moves + (first.row & CHUNK_MASK)) + (first.col & CHUNK_MASK) / TILE;
}
