// Labels the connected pieces of a chunk by union-find over the runs of its rows.
#include "moves/move_masks.h"

#include <string.h>

enum { MAX_CROSSINGS = 7 * CHUNK, UNNUMBERED = UINT16_MAX };

typedef struct {
    const move_masks *masks;
    uint64_t starts[CHUNK];
    uint16_t first_run[CHUNK + 1];
    uint16_t parents[CHUNK_CELLS], labels[CHUNK_CELLS]; // by run
    uint16_t count, crossing_count;
    border_crossing crossings[MAX_CROSSINGS];
} labelling;

static int run_at(const labelling *work, int x, int y) {
    return work->first_run[y] + count_bits(work->starts[y] << (CHUNK_MASK - x)) - 1;
}

static uint16_t root_of(labelling *work, int run) {
    uint16_t *parents = work->parents;
    while (parents[run] != run) run = parents[run] = parents[parents[run]];
    return (uint16_t)run;
}

static void find_runs(labelling *work) {
    work->first_run[0] = 0;
    for (int y = 0; y < CHUNK; y++) {
        work->starts[y] = work->masks->stands[y] & ~(work->masks->moves[EAST][y] << 1);
        work->first_run[y + 1] = (uint16_t)(work->first_run[y] + count_bits(work->starts[y]));
    }
    for (uint16_t run = 0; run < work->first_run[CHUNK]; run++) {
        work->parents[run] = run;
        work->labels[run] = UNNUMBERED;
    }
}

// The diagonal moves down from a row for which no two straight moves stand in.
static uint64_t lone_diagonals(const move_masks *masks, int y, int direction) {
    const uint64_t *across = masks->moves[DX[direction] > 0 ? EAST : WEST];
    uint64_t down = masks->moves[SOUTH][y], down_beside = DX[direction] > 0 ? down >> 1 : down << 1;
    uint64_t implied = (across[y] & down_beside) | (y + 1 < CHUNK ? down & across[y + 1] : 0);
    return masks->moves[direction][y] & ~implied;
}

static void join_down(labelling *work, int y, uint64_t moves, int dx) {
    while (moves) {
        int x = take_bit(&moves);
        uint16_t a = root_of(work, run_at(work, x, y));
        uint16_t b = root_of(work, run_at(work, x + dx, y + 1));
        work->parents[MAX(a, b)] = (uint16_t)MIN(a, b);
    }
}

static void join_rows(labelling *work) {
    for (int y = 0; y + 1 < CHUNK; y++) {
        uint64_t down = work->masks->moves[SOUTH][y];
        join_down(work, y, down & (~(down << 1) | work->starts[y] | work->starts[y + 1]), 0);
        join_down(work, y, lone_diagonals(work->masks, y, SOUTH_EAST) & ~bit(CHUNK_MASK), 1);
        join_down(work, y, lone_diagonals(work->masks, y, SOUTH_WEST) & ~bit(0), -1);
    }
}

// Numbers the run's piece if it has no label yet.
static uint16_t label_of(labelling *work, int run) {
    uint16_t *label = &work->labels[root_of(work, run)];
    if (*label == UNNUMBERED) *label = work->count++;
    return *label;
}

static void number_border(labelling *work) {
    for (int y = 0; y < CHUNK; y++) {
        bool whole_row = y == 0 || y == CHUNK_MASK;
        uint64_t border = whole_row ? work->starts[y] : bit(0) | bit(CHUNK_MASK);
        for (border &= work->masks->stands[y]; border;)
            label_of(work, run_at(work, take_bit(&border), y));
    }
}

static void add_crossing(labelling *work, int x, int y, int direction) {
    border_crossing added = {(int8_t)(x + DX[direction]), (int8_t)(y + DY[direction]), 1,
                             direction == EAST, label_of(work, run_at(work, x, y))};
    if (work->crossing_count && !is_diagonal(direction)) {
        border_crossing *last = &work->crossings[work->crossing_count - 1];
        int next_x = last->x + (last->southward ? 0 : last->count);
        int next_y = last->y + (last->southward ? last->count : 0);
        if (last->label == added.label && next_x == added.x && next_y == added.y) {
            last->count++;
            return;
        }
    }
    work->crossings[work->crossing_count++] = added;
}

static void find_crossings(labelling *work) {
    for (int direction = EAST; direction < WEST; direction++) {
        uint64_t side = DX[direction] ? bit(DX[direction] > 0 ? CHUNK_MASK : 0) : 0;
        for (int y = 0; y < CHUNK; y++) {
            uint64_t leaving = is_diagonal(direction) ? lone_diagonals(work->masks, y, direction)
                                                      : work->masks->moves[direction][y];
            if (y + DY[direction] < CHUNK) leaving &= side;
            while (leaving) add_crossing(work, take_bit(&leaving), y, direction);
        }
    }
}

static const label_table *label_pieces(nav_memory *memory, const move_masks *masks) {
    labelling work;
    work.masks = masks;
    work.count = work.crossing_count = 0;
    find_runs(&work);
    join_rows(&work);
    number_border(&work);
    uint16_t border_count = work.count, runs = work.first_run[CHUNK];
    find_crossings(&work);
    for (int run = 0; run < runs; run++) work.labels[run] = label_of(&work, run);

    size_t label_bytes = work.count > 1 ? runs * sizeof *work.labels : 0;
    size_t crossing_bytes = work.crossing_count * sizeof *work.crossings;
    label_table *table =
        counted_create(memory, sizeof *table + label_bytes + crossing_bytes, nav_free);
    if (!table) return NULL;
    table->count = work.count;
    table->border_count = border_count;
    table->crossing_count = work.crossing_count;
    memcpy(table->run_starts, work.starts, sizeof table->run_starts);
    memcpy(table->first_run, work.first_run, sizeof table->first_run);
    memcpy(table->run_labels, work.labels, label_bytes);
    table->crossings =
        memcpy((char *)table->run_labels + label_bytes, work.crossings, crossing_bytes);
    return table;
}

const label_table *nav_labels_create(nav_memory *memory, const move_masks *masks) {
    if (!masks->entries) return label_pieces(memory, masks);
    move_masks either_way;
    memcpy(either_way.stands, masks->stands, sizeof masks->stands);
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (int y = 0; y < CHUNK; y++)
            either_way.moves[direction][y] =
                masks->moves[direction][y] | masks->entries[direction][y];
    return label_pieces(memory, &either_way);
}
