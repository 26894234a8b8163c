// A row of a tile as one value, made of as many vectors as the SIMD level needs. The file that
// includes this one defines:
//
//   lane, part, PART_LANES    an unsigned integer, and a vector of that many, which takes + - * | ^
//   part_min(a, b)
//   part_less(a, b)           a bit for each lane
//   part_gate(a, bits)        `a`, with UNREACHED or more in the lanes whose bit is clear
//   part_where_equal(a, b, yes, no)
//   part_later(a, b)          the lanes of a:b from the second on
//   part_earlier(a, b)        the lanes of a:b from the last of `a` on
//   part_least(a)
//   part_of_bytes(bytes), part_of_floats(floats)    costs, as the bits of a float in each lane
//   part_weigh(costs, scale)  as `weigh` does
//   part_climb(from, to)      of heights as such bits: the rise, or 0 for a fall or a NaN
//   parts_transpose(parts)    of PART_LANES parts, in place
#pragma once

#include "sweep/sweep.h"

enum { PARTS = TILE / PART_LANES };
#define UNREACHED ((lane)1 << (8 * sizeof(lane) - 1))
#define EACH_PART(i) _Pragma("GCC unroll 4") for (int i = 0; i < PARTS; i++)

typedef struct {
    part parts[PARTS];
} row;

ALWAYS_INLINE row row_load(const lane *lanes) {
    row result;
    EACH_PART(i) memcpy(&result.parts[i], lanes + i * PART_LANES, sizeof(part));
    return result;
}

ALWAYS_INLINE void row_store(lane *lanes, row a) {
    EACH_PART(i) memcpy(lanes + i * PART_LANES, &a.parts[i], sizeof(part));
}

ALWAYS_INLINE row row_splat(lane value) {
    row result;
    EACH_PART(i) result.parts[i] = (part){0} + value;
    return result;
}

ALWAYS_INLINE row row_add(row a, row b) {
    EACH_PART(i) a.parts[i] += b.parts[i];
    return a;
}

ALWAYS_INLINE row row_subtract(row a, row b) {
    EACH_PART(i) a.parts[i] -= b.parts[i];
    return a;
}

ALWAYS_INLINE row row_times(row a, lane factor) {
    EACH_PART(i) a.parts[i] *= factor;
    return a;
}

ALWAYS_INLINE row row_min(row a, row b) {
    EACH_PART(i) a.parts[i] = part_min(a.parts[i], b.parts[i]);
    return a;
}

ALWAYS_INLINE row row_max(row a, row b) {
    return row_subtract(row_add(a, b), row_min(a, b));
}

// Collects the bits in which two rows differ.
ALWAYS_INLINE part note_change(part changed, row a, row b) {
    EACH_PART(i) changed |= a.parts[i] ^ b.parts[i];
    return changed;
}

ALWAYS_INLINE bool has_any_bit(part a) {
    return part_less((part){0}, a);
}

ALWAYS_INLINE unsigned row_less(row a, row b) {
    unsigned bits = 0;
    EACH_PART(i) bits |= part_less(a.parts[i], b.parts[i]) << i * PART_LANES;
    return bits;
}

ALWAYS_INLINE row row_gate(row a, unsigned bits) {
    EACH_PART(i) a.parts[i] = part_gate(a.parts[i], bits >> i * PART_LANES);
    return a;
}

ALWAYS_INLINE row row_where_equal(row a, row b, row yes, row no) {
    EACH_PART(i) a.parts[i] = part_where_equal(a.parts[i], b.parts[i], yes.parts[i], no.parts[i]);
    return a;
}

// Moves each value one lane up or down. UNREACHED comes in at the end.
ALWAYS_INLINE row row_up(row a) {
    row result;
    EACH_PART(i)
    result.parts[i] = part_earlier(i ? a.parts[i - 1] : (part){0} + UNREACHED, a.parts[i]);
    return result;
}

ALWAYS_INLINE row row_down(row a) {
    row result;
    EACH_PART(i)
    result.parts[i] =
        part_later(a.parts[i], i + 1 < PARTS ? a.parts[i + 1] : (part){0} + UNREACHED);
    return result;
}

ALWAYS_INLINE lane row_least(row a) {
    part least = a.parts[0];
    EACH_PART(i) least = part_min(least, a.parts[i]);
    return part_least(least);
}

ALWAYS_INLINE row row_weigh(row costs, float scale) {
    EACH_PART(i) costs.parts[i] = part_weigh(costs.parts[i], scale);
    return costs;
}

// A cliff's weight may be out of range, but its lane is shut.
ALWAYS_INLINE row row_climb(row from, row to, float scale) {
    EACH_PART(i) from.parts[i] = part_climb(from.parts[i], to.parts[i]);
    return row_weigh(from, scale);
}

static inline lane lane_of_cost(float cost) {
    uint32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return bits;
}

// The costs of the row of a tile that starts at `index`. Those of walls mean nothing.
ALWAYS_INLINE row row_of_costs(const cell_block *block, cells_form form, int index) {
    row result = row_splat(lane_of_cost(block->census.max_cost));
    if (form == CELLS_BYTES)
        EACH_PART(i) result.parts[i] = part_of_bytes(block->costs + index + i * PART_LANES);
    if (form == CELLS_FLOATS)
        EACH_PART(i) result.parts[i] = part_of_floats(cells_floats(block) + index + i * PART_LANES);
    return result;
}

// The strides are in lanes.
ALWAYS_INLINE void transpose_lanes(lane *to, const lane *from, int stride) {
    for (int y = 0; y < TILE; y += PART_LANES)
        for (int x = 0; x < TILE; x += PART_LANES) {
            part block[PART_LANES];
#pragma GCC unroll 16
            for (int i = 0; i < PART_LANES; i++)
                memcpy(&block[i], from + (y + i) * stride + x, sizeof(part));
            parts_transpose(block);
#pragma GCC unroll 16
            for (int i = 0; i < PART_LANES; i++)
                memcpy(to + (x + i) * stride + y, &block[i], sizeof(part));
        }
}

static void transpose_tile(lane *to, const lane *from) {
    transpose_lanes(to, from, TILE);
}

// A tile's 16 bits of each row of moves. Successive rows are GATE_STRIDE apart.
typedef uint16_t __attribute__((may_alias)) gate;
enum { GATE_STRIDE = CHUNK / TILE };

static inline const gate *gates_of(const uint64_t moves[CHUNK], nav_cell first) {
    return (const gate *)(moves + (first.row & CHUNK_MASK)) + (first.col & CHUNK_MASK) / TILE;
}
