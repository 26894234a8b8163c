// On a grid, many ways are equally cheap, and the true straight line runs among them. So a cell
// takes its aim from the neighbours that begin its cheapest ways:
//
// - A line between two such neighbours sees what they both see.
// - If they head for different turns whose lines cross, the nearer turn hides the other. If the
//   lines do not cross, the shorter way wins.
// - A step with no such neighbour beside it must be taken. Unless the line goes on straight, the
//   cell that it enters is a new turn.
//
// Each cell depends only on cells nearer to the goal, so the result is the same in any order.
#include "field/inherit.h"

#include <stdlib.h>

static const int OFFSETS[DIRECTIONS] = {1,  RINGED + 1,  RINGED,  RINGED - 1,
                                        -1, -RINGED - 1, -RINGED, 1 - RINGED};

static unsigned inherit(inheritance *work, int x, int y);

// The choice of a cell's neighbour, which is worked out first if need be.
ALWAYS_INLINE unsigned choice_beside(inheritance *work, int x, int y, int direction) {
    unsigned choice = work->choices[ringed_index(x, y) + OFFSETS[direction]];
    return UNLIKELY(choice == NOT_CHOSEN) ? inherit(work, x + DX[direction], y + DY[direction])
                                          : choice;
}

ALWAYS_INLINE turning_cell turn_at(const inheritance *work, int x, int y, int corner) {
    return (turning_cell){(uint32_t)(work->position.col + x) & 0x3fff,
                          (uint32_t)(work->position.row + y) & 0x3fff, (uint32_t)corner & 7};
}

ALWAYS_INLINE nav_cell way_to(const inheritance *work, int x, int y, turning_cell turn) {
    return (nav_cell){(int32_t)turn.x - work->position.col - x,
                      (int32_t)turn.y - work->position.row - y};
}

// Positive if `b` points clockwise of `a`.
ALWAYS_INLINE int32_t cross(nav_cell a, nav_cell b) {
    return a.col * b.row - a.row * b.col;
}

ALWAYS_INLINE nav_cell vector_of(int direction) {
    return (nav_cell){DX[direction], DY[direction]};
}

ALWAYS_INLINE bool same_turn(const turning_cell *a, const turning_cell *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

// How much shorter lines are than steps, in SAVING_UNITS, along `way` and on from its aim.
ALWAYS_INLINE float saving_of(const inheritance *work, nav_cell way, const aim *next) {
    float x = (float)abs(way.col), y = (float)abs(way.row);
    float shortcut = work->is_four_way ? 0 : 2 - (float)M_SQRT2;
    return (float)next->saving +
           SAVING_UNITS * (x + y - shortcut * MIN(x, y) - sqrtf(x * x + y * y));
}

ALWAYS_INLINE unsigned add_aim(inheritance *work, aim made) {
    work->aims[work->aim_count] = made;
    return (unsigned)work->aim_count++;
}

ALWAYS_INLINE bool may_step(const inheritance *work, int x, int y, int direction) {
    nav_cell cell = {work->first.col + x, work->first.row + y};
    bool is_in_tile = (unsigned)(x | y) < TILE;
    return masks_allows(is_in_tile ? work->masks : view_masks(work->view, cell), cell, direction);
}

// The wall that a step turns round when the way goes on to one `side` of it: 1 for clockwise.
ALWAYS_INLINE int corner_after(const inheritance *work, int x, int y, int direction, int side) {
    int sideways = turned(direction, 2 * side);
    bool may_turn = may_step(work, x + DX[direction], y + DY[direction], sideways);
    if (is_diagonal(direction)) return may_turn ? 0 : sideways;
    return may_turn && !may_step(work, x, y, sideways) ? turned(direction, 3 * side) : 0;
}

// These two give 0 while a neighbour has no aim.
ALWAYS_INLINE unsigned aim_after_step(inheritance *work, int x, int y, int direction) {
    unsigned choice = choice_beside(work, x, y, direction);
    const aim *next = &work->aims[choice];
    nav_cell onward = way_to(work, x + DX[direction], y + DY[direction], next->first);
    int side = sign(cross(vector_of(direction), onward));
    if (!side || !choice) return choice;
    turning_cell turn = turn_at(work, x + DX[direction], y + DY[direction],
                                corner_after(work, x, y, direction, side));
    return add_aim(work, (aim){turn, next->first, (int32_t)(saving_of(work, onward, next) + 0.5f)});
}

ALWAYS_INLINE bool lies_between(nav_cell way, int left, int right) {
    return (cross(vector_of(left), way) | cross(way, vector_of(right))) >= 0;
}

// `right` is the next step clockwise from `left`.
ALWAYS_INLINE unsigned aim_between_steps(inheritance *work, int x, int y, int left, int right) {
    unsigned a = choice_beside(work, x, y, left), b = choice_beside(work, x, y, right);
    if (!a || !b) return 0;
    const aim *left_aim = &work->aims[a], *right_aim = &work->aims[b];
    if (same_aim(left_aim, right_aim)) return a;
    nav_cell to_a = way_to(work, x, y, left_aim->first),
             to_b = way_to(work, x, y, right_aim->first);
    bool has_a = lies_between(to_a, left, right), has_b = lies_between(to_b, left, right);
    if (UNLIKELY(!(has_a & has_b))) return has_a ? a : has_b ? b : aim_after_step(work, x, y, left);
    bool a_follows_b = same_turn(&right_aim->second, &left_aim->first);
    if (a_follows_b | same_turn(&left_aim->second, &right_aim->first))
        return a_follows_b == (cross(to_a, to_b) < 0) ? b : a;
    if (cross(to_a, to_b) < 0)
        return abs(to_b.col) + abs(to_b.row) < abs(to_a.col) + abs(to_a.row) ? b : a;
    return saving_of(work, to_b, right_aim) > saving_of(work, to_a, left_aim) ? b : a;
}

ALWAYS_INLINE unsigned rotated(unsigned ways, int by) {
    return (ways >> by | ways << (DIRECTIONS - by)) & 0xff;
}

// For a cell with ways on several sides.
static unsigned shortest_aim(inheritance *work, int x, int y, unsigned ways) {
    for (uint64_t left = ways; left;)
        if (!choice_beside(work, x, y, take_bit(&left))) return 0;
    int stride = 1 + work->is_four_way, known = work->aim_count;
    unsigned pairs = ways & rotated(ways, stride), best = 0;
    float most = -INFINITY;
    for (uint64_t left = pairs | (ways & ~rotated(pairs, DIRECTIONS - stride)); left;) {
        int way = take_bit(&left);
        unsigned choice = has_bit(pairs, way)
                              ? aim_between_steps(work, x, y, way, turned(way, stride))
                              : aim_after_step(work, x, y, way);
        const aim *found = &work->aims[choice];
        float saving = saving_of(work, way_to(work, x, y, found->first), found);
        if (saving > most) best = choice;
        most = MAX(most, saving);
    }
    // Of the new aims only the chosen one stays, so that a cell adds at most one.
    work->aim_count = known;
    return best < (unsigned)known ? best : add_aim(work, work->aims[best]);
}

static unsigned inherit(inheritance *work, int x, int y) {
    unsigned ways = work->ways[ringed_index(x, y)], choice;
    int first = lowest_bit(ways), last = highest_bit(ways), stride = 1 + work->is_four_way;
    int left = last - first == stride ? first : last, right = turned(left, stride);
    if (first == last)
        choice = aim_after_step(work, x, y, first);
    else if (ways == (1u << left | 1u << right))
        choice = aim_between_steps(work, x, y, left, right);
    else
        choice = shortest_aim(work, x, y, ways);
    return work->choices[ringed_index(x, y)] = (uint16_t)choice;
}

void nav_end_way(inheritance *work, int x, int y) {
    turning_cell here = turn_at(work, x, y, 0);
    work->ways[ringed_index(x, y)] = 0;
    work->choices[ringed_index(x, y)] = (uint16_t)add_aim(work, (aim){here, here, 0});
}

// For a set of one way or of two side by side, the offsets of those neighbours. For any other, 0.
#define ONE(a) [1 << (a)] = {OFFSET(a), OFFSET(a)}
#define TWO(a, b) [1 << (a) | 1 << (b)] = {OFFSET(a), OFFSET(b)}
#define OFFSET(a)                                                                                  \
    (((a) % 4 ? (a) < 4 ? RINGED : -RINGED : 0) + ((a) % 4 == 2 ? 0 : (a) < 2 || (a) > 6 ? 1 : -1))
static const int8_t NEIGHBOURS[2][256][2] = {
    {ONE(0), ONE(1), ONE(2), ONE(3), ONE(4), ONE(5), ONE(6), ONE(7), TWO(0, 1), TWO(1, 2),
     TWO(2, 3), TWO(3, 4), TWO(4, 5), TWO(5, 6), TWO(6, 7), TWO(7, 0)},
    {ONE(0), ONE(2), ONE(4), ONE(6), TWO(0, 2), TWO(2, 4), TWO(4, 6), TWO(6, 0)},
};

typedef uint16_t choice_half __attribute__((vector_size(16), aligned(2), may_alias));
typedef uint8_t way_row __attribute__((vector_size(16), aligned(1), may_alias));

static bool is_all_zero(const void *vector) {
    uint64_t halves[2];
    memcpy(halves, vector, sizeof halves);
    return !(halves[0] | halves[1]);
}

// Whether the neighbours that a row has at one offset all have this choice, or will have.
ALWAYS_INLINE bool all_choose(const uint16_t *row, int offset, uint16_t choice) {
    if (abs(offset) == 1) return row[offset > 0 ? TILE : -1] == choice;
    const choice_half *halves = (const choice_half *)(row + offset);
    choice_half differing = (halves[0] ^ choice) | (halves[1] ^ choice);
    return is_all_zero(&differing);
}

// In the open, a whole row has the same two ways and one aim.
ALWAYS_INLINE bool fill_row(inheritance *work, int y, const int8_t (*neighbours)[2]) {
    const uint8_t *ways = work->ways + ringed_index(0, y);
    uint16_t *row = work->choices + ringed_index(0, y);
    const int8_t *pair = neighbours[*ways];
    way_row differing = *(const way_row *)ways ^ *ways;
    if (!is_all_zero(&differing) || pair[0] == pair[1]) return false;
    uint16_t choice = row[abs(pair[0]) == 1 ? pair[1] : pair[0]];
    if (choice == NOT_CHOSEN || !all_choose(row, pair[0], choice) ||
        !all_choose(row, pair[1], choice))
        return false;
    ((choice_half *)row)[0] = ((choice_half *)row)[1] = (choice_half){0} + choice;
    return true;
}

// Most cells copy: both of their ways have one aim, or their only way goes straight on.
ALWAYS_INLINE void inherit_row(inheritance *work, int y, int first_x,
                               const int8_t (*neighbours)[2]) {
    const uint8_t *ways = work->ways + ringed_index(0, y);
    uint16_t *row = work->choices + ringed_index(0, y);
    for (int i = 0; i < TILE; i++) {
        int x = i ^ first_x, a = x + neighbours[ways[x]][0], b = x + neighbours[ways[x]][1];
        if ((row[a] == row[b]) & (row[a] != NOT_CHOSEN) & ((a != b) | (ways[a] == ways[x])))
            row[x] = row[a];
        else if (row[x] == NOT_CHOSEN)
            inherit(work, x, y);
    }
}

void nav_inherit_aims(inheritance *work, nav_cell nearest) {
    const int8_t(*neighbours)[2] = NEIGHBOURS[work->is_four_way];
    for (int i = 0; i < TILE; i++)
        if (!fill_row(work, i ^ nearest.row, neighbours))
            inherit_row(work, i ^ nearest.row, nearest.col, neighbours);
}

void nav_inheritance_init(inheritance *work, grid_view *view, nav_cell first,
                          const uint8_t ways[TILE_CELLS]) {
    work->view = view;
    work->masks = view_masks(view, first);
    work->is_four_way = view->body.rule == NAV_DIAGONAL_NEVER;
    work->first = first;
    work->position = (nav_cell){first.col - view->map->bounds.x0, first.row - view->map->bounds.y0};
    work->aims[0] = NO_AIM;
    work->aim_count = 1;
    memset(work->ways, 0, sizeof work->ways);
    for (int y = 0; y < TILE; y++) {
        memcpy(work->ways + ringed_index(0, y), ways + y * TILE, TILE);
        for (int x = 0; x < TILE; x++)
            work->choices[ringed_index(x, y)] = ways[y * TILE + x] ? NOT_CHOSEN : 0;
    }
}
