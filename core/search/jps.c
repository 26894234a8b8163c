// Jump point search as in Harabor and Grastien, "Improving Jump Point Search" (2014): rows and
// columns are scanned a word at a time, and the cells along a diagonal are not queued. It differs
// in three ways.
//
// - Goals and links are marked as turns in a private copy of their chunk's table, so no scan tests
//   for them.
// - A scan that leads away from the goal, or runs very far, is queued to go on later. A short path
//   on a huge open map then touches only its own surroundings.
// - The queue is a ring of buckets about one cell wide. The order within a bucket is not exact, so
//   a cell may be reached again more cheaply, and the search ends only when no bucket can improve
//   on the best goal.
#include "search/jps.h"

#include "sweep/sweep.h"

#include <stdlib.h>

// It counts in the sweeps' units, since a bake's bounds are in those.
enum { STRAIGHT = SWEEP_STRAIGHT, DIAGONAL = SWEEP_DIAGONAL, BUCKET_SHIFT = 14, ALL_WAYS = 0xff };

// A diagonal scan is put off if, after this many steps, it lies this far behind the queue.
enum { PAUSE_STEPS = 16, PAUSE_BUCKETS = 3 };
static const uint32_t NO_NODE = UINT32_MAX;

// Makes a cell a turn for the scans in one direction that come to it.
ALWAYS_INLINE void add_stop(jump_table *table, const passage *way, int x, int y, int ahead) {
    const int lane = DX[ahead] ? y : x;
    table->straight[ahead / 2][lane].left |= bit(DX[ahead] ? x : y);
    for (x -= DX[ahead], y -= DY[ahead]; !((x | y) & ~CHUNK_MASK); x -= DX[ahead], y -= DY[ahead]) {
        outlook *from = &table->from[ahead / 2][DX[ahead] ? x : y];
        if (!has_bit(way->moves[ahead][y], x) || has_bit((*from)[TURNING], lane)) return;
        (*from)[TURNING] |= bit(lane);
    }
    table->entering[ahead / 2][TURNING] |= bit(lane);
}

static void add_stops(view *scene, plot *part, const uint64_t *stops) {
    jump_table *table = arena_take(&scene->scratch, sizeof *table + sizeof nav_no_turns);
    if (!table) return;
    *table = *part->jumps;
    uint64_t(*turns)[CHUNK] = memcpy(table + 1, table->turns, sizeof nav_no_turns);
    table->turns = turns;
    part->jumps = table;
    for (int y = 0; y < CHUNK; y++)
        for (uint64_t left = stops[y]; left;) {
            int x = take_bit(&left);
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) {
                turns[i][y] |= bit(x);
                add_stop(table, part->passage, x, y, 2 * i);
            }
        }
}

static const uint64_t *find_linked(view *scene, const plot *part) {
    uint64_t *rows = NULL;
    nav_cell first = {part->chunk.col * CHUNK, part->chunk.row * CHUNK};
    EACH_HOP(jump, scene->map->hops, HOP_FROM, first, CHUNK_CELLS) {
        nav_cell from = jump->ends[HOP_FROM];
        if (!rows && !(rows = arena_take_zeroed(&scene->scratch, CHUNK * sizeof *rows)))
            return NULL;
        rows[from.row & CHUNK_MASK] |= bit(from.col & CHUNK_MASK);
    }
    return rows;
}

static plot *prepared_plot(jps *state, nav_cell chunk) {
    plot *part = view_plot(state->scene, chunk);
    if (part->prepared) return part;
    part->prepared = true;
    part->jumps = nav_view_jumps(state->scene, part);
    nav_aim_mark(state->target, state->scene, part);
    if (part->goals) add_stops(state->scene, part, part->goals);
    part->linked = find_linked(state->scene, part);
    if (part->linked) add_stops(state->scene, part, part->linked);
    return part;
}

ALWAYS_INLINE plot *plot_beside(jps *state, plot *part, int direction) {
    plot **next = &part->beside[direction / 2];
    if (UNLIKELY(!*next)) *next = prepared_plot(state, stepped(part->chunk, direction));
    return *next;
}

static inline nav_cell cell_in(const plot *part, int x, int y) {
    return (nav_cell){part->chunk.col * CHUNK + x, part->chunk.row * CHUNK + y};
}

static nav_cell cell_of(const jump_node *node) {
    return cell_in(node->part, node->x, node->y);
}

static inline uint64_t landmark_estimate_at(const jps *state, nav_cell cell) {
    uint64_t estimate = landmark_estimate(&state->bound, bearings_at(state->bound.table, cell));
    return MIN(estimate, (uint64_t)UINT32_MAX);
}

static uint64_t estimate_at(const jps *state, nav_cell cell) {
    uint64_t estimate = aim_estimate(state->target, cell, STRAIGHT, DIAGONAL);
    return state->bound.table ? MAX(estimate, landmark_estimate_at(state, cell)) : estimate;
}

// A node beyond the ring waits in its last bucket, and is filed again from there.
static inline void file_node(jps *state, uint32_t number, uint64_t total) {
    uint64_t bucket = MAX(total >> BUCKET_SHIFT, state->bucket);
    uint64_t slot = MIN(bucket, state->bucket + JPS_BUCKETS - 1) % JPS_BUCKETS;
    uint64_t *filled = &state->filled[slot / 64];
    state->nodes.items[number].next =
        has_bit(*filled, (int)(slot % 64)) ? state->heads[slot] : NO_NODE;
    state->heads[slot] = number;
    *filled |= bit((int)(slot % 64));
}

// Where a scan stands, and how it got there.
typedef struct {
    plot *part;
    int x, y;
    uint64_t cost;
    uint32_t parent;
} scout;

// It is filed after the expansion, by when its bearings have been fetched.
ALWAYS_INLINE uint32_t add_node(jps *state, scout at, unsigned onward) {
    nav_cell cell = cell_in(at.part, at.x, at.y);
    if (state->bound.table) __builtin_prefetch(bearings_at(state->bound.table, cell));
    uint64_t estimate = aim_estimate(state->target, cell, STRAIGHT, DIAGONAL);
    uint32_t number = (uint32_t)state->nodes.count;
    jump_node node = {at.cost,       at.part,       at.parent,       NO_NODE, (uint32_t)estimate,
                      (uint8_t)at.x, (uint8_t)at.y, (uint8_t)onward, false};
    if (at.cost + estimate >= state->best ||
        !ARRAY_PUSH(&state->scene->scratch, &state->nodes, node))
        return NO_NODE;
    if (UNLIKELY(at.part->goals && has_bit(at.part->goals[at.y], at.x))) {
        state->best = at.cost;
        state->arrival = number;
    }
    return number;
}

static void reach_jump_point(jps *state, plot *part, int x, int y, uint64_t cost, uint32_t parent,
                             unsigned onward) {
    bool known;
    uint32_t *number = visit_cell(state->scene, part, x, y, &known);
    if (!number || (known && state->nodes.items[*number].cost <= cost)) return;
    uint32_t added = add_node(state, (scout){part, x, y, cost, parent}, onward);
    if (added == NO_NODE) return;
    if (known) state->nodes.items[*number].onward = 0;
    part->visits->seen[y] |= bit(x);
    *number = added;
}

static void pause_scan(jps *state, plot *part, int x, int y, uint64_t cost, uint32_t parent,
                       int direction) {
    add_node(state, (scout){part, x, y, cost, parent}, 1u << direction);
}

ALWAYS_INLINE unsigned side_turns(const jps *state, int ahead, int side) {
    unsigned back = state->plain ? 0 : 1u << turned(ahead, 3 * side);
    return 1u << turned(ahead, side) | 1u << turned(ahead, 2 * side) | back;
}

ALWAYS_INLINE outlook outlook_of(scout at, int ahead) {
    return at.part->jumps->from[ahead / 2][DX[ahead] ? at.x : at.y] & bit(DX[ahead] ? at.y : at.x);
}

ALWAYS_INLINE void scan_straight(jps *state, scout at, int ahead) {
    const bool rising = DX[ahead] + DY[ahead] > 0;
    const int lane = DX[ahead] ? at.y : at.x;
    int from = DX[ahead] ? at.x : at.y, steps = 0;
    uint64_t before = rising ? (ALL_BITS - 1) << from : bit(from) - 1;
    for (outlook seen = outlook_of(at, ahead); !seen[TURNING];
         seen = at.part->jumps->entering[ahead / 2] & bit(lane)) {
        if (!seen[LEAVING]) return;
        if (UNLIKELY(steps > state->horizon)) {
            pause_scan(state, at.part, DX[ahead] ? from : lane, DX[ahead] ? lane : from,
                       at.cost + (uint64_t)steps * STRAIGHT, at.parent, ahead);
            return;
        }
        steps += rising ? CHUNK - from : from + 1;
        from = rising ? 0 : CHUNK_MASK;
        before = ALL_BITS;
        at.part = plot_beside(state, at.part, ahead);
    }
    const jump_line *line = &at.part->jumps->straight[ahead / 2][lane];
    uint64_t turns = (line->left | line->right) & before;
    int stop = rising ? lowest_bit(turns) : highest_bit(turns);
    steps += rising ? stop - from : from - stop;
    unsigned onward = 1u << ahead | (has_bit(line->left, stop) ? side_turns(state, ahead, -1) : 0) |
                      (has_bit(line->right, stop) ? side_turns(state, ahead, 1) : 0);
    reach_jump_point(state, at.part, DX[ahead] ? stop : lane, DX[ahead] ? lane : stop,
                     at.cost + (uint64_t)steps * STRAIGHT, at.parent, onward);
}

// Few of the scans that branch off a diagonal find anything, so they are sifted together. They
// start within the chunk of `at`, on the diagonal `slant` through it.
ALWAYS_INLINE void scan_branches(jps *state, outlook all, scout at, int slant, int ahead) {
    uint64_t worth = all[TURNING], leaving = all[LEAVING];
    plot *part = at.part;
    for (int steps = 0; (leaving &= ~worth) && steps <= state->horizon; steps += CHUNK) {
        part = plot_beside(state, part, ahead);
        worth |= leaving & part->jumps->entering[ahead / 2][TURNING];
        leaving &= part->jumps->entering[ahead / 2][LEAVING];
    }
    for (worth |= leaving; worth;) {
        int lane = take_bit(&worth);
        int steps = DX[ahead] ? (lane - at.y) * DY[slant] : (lane - at.x) * DX[slant];
        scan_straight(state,
                      (scout){at.part, at.x + steps * DX[slant], at.y + steps * DY[slant],
                              at.cost + (uint64_t)(steps * DIAGONAL), at.parent},
                      ahead);
    }
}

ALWAYS_INLINE bool may_step(scout at, int ahead) {
    return has_bit(at.part->passage->moves[ahead][at.y], at.x);
}

// Returns the steps that it took.
ALWAYS_INLINE int scan_diagonal(jps *state, scout at, int ahead) {
    const int across = DX[ahead] > 0 ? EAST : WEST, down = DY[ahead] > 0 ? SOUTH : NORTH;
    int steps = 0;
    while (may_step(at, ahead)) {
        if (UNLIKELY(((at.x + DX[ahead]) | (at.y + DY[ahead])) & ~CHUNK_MASK)) {
            if ((at.x + DX[ahead]) & ~CHUNK_MASK) {
                at.part = plot_beside(state, at.part, across);
                at.x -= DX[ahead] * CHUNK;
            }
            if ((at.y + DY[ahead]) & ~CHUNK_MASK) {
                at.part = plot_beside(state, at.part, down);
                at.y -= DY[ahead] * CHUNK;
            }
        }
        int room =
            MIN(DX[ahead] > 0 ? CHUNK_MASK - at.x : at.x, DY[ahead] > 0 ? CHUNK_MASK - at.y : at.y);
        int last = MIN(steps + room, (steps | (PAUSE_STEPS - 1)) + 1);
        outlook rows = {0}, columns = {0};
        bool turns;
        do {
            at.x += DX[ahead];
            at.y += DY[ahead];
            at.cost += DIAGONAL;
            steps++;
            if (UNLIKELY(turns = has_bit(at.part->jumps->turns[ahead / 2][at.y], at.x))) break;
            rows |= outlook_of(at, across);
            columns |= outlook_of(at, down);
        } while ((steps < last) & may_step(at, ahead));
        scan_branches(state, rows, at, ahead, across);
        scan_branches(state, columns, at, ahead, down);
        if (UNLIKELY(turns)) {
            reach_jump_point(state, at.part, at.x, at.y, at.cost, at.parent,
                             ALL_WAYS & ~(1u << opposite(ahead)));
            break;
        }
        if (steps % PAUSE_STEPS == 0 &&
            at.cost + estimate_at(state, cell_in(at.part, at.x, at.y)) >
                MIN((state->bucket + PAUSE_BUCKETS) << BUCKET_SHIFT, state->best - 1)) {
            pause_scan(state, at.part, at.x, at.y, at.cost, at.parent, ahead);
            break;
        }
    }
    return steps;
}

static void take_hops(jps *state, scout at) {
    view *scene = state->scene;
    double unit = STRAIGHT / (double)surface_census(scene->map)->min_cost;
    EACH_HOP(jump, scene->map->hops, HOP_FROM, cell_in(at.part, at.x, at.y), 1) {
        nav_cell to = jump->ends[HOP_TO];
        size_t count = state->nodes.count;
        if (!view_stands(scene, to)) continue;
        reach_jump_point(state, prepared_plot(state, chunk_of(to)), to.col & CHUNK_MASK,
                         to.row & CHUNK_MASK, at.cost + hop_weight(jump, unit), at.parent,
                         ALL_WAYS);
        if (state->nodes.count > count) state->nodes.items[count].hopped = true;
    }
}

// Returns the work that it took.
static int expand(jps *state, uint32_t number) {
    jump_node node = state->nodes.items[number];
    scout at = {node.part, node.x, node.y, node.cost, number};
    int steps = 0;
    for (uint64_t ways = node.onward; ways;) {
        switch (take_bit(&ways)) {
        case EAST: scan_straight(state, at, EAST); break;
        case SOUTH: scan_straight(state, at, SOUTH); break;
        case WEST: scan_straight(state, at, WEST); break;
        case NORTH: scan_straight(state, at, NORTH); break;
        case SOUTH_EAST: steps += scan_diagonal(state, at, SOUTH_EAST); break;
        case SOUTH_WEST: steps += scan_diagonal(state, at, SOUTH_WEST); break;
        case NORTH_WEST: steps += scan_diagonal(state, at, NORTH_WEST); break;
        default: steps += scan_diagonal(state, at, NORTH_EAST);
        }
    }
    if (UNLIKELY(at.part->linked && has_bit(at.part->linked[at.y], at.x))) take_hops(state, at);
    return 60 + 15 * steps;
}

// Moves on to the first bucket that holds a node. False if there is none.
static bool advance_bucket(jps *state) {
    for (int words = 0; words <= JPS_BUCKETS / 64; words++) {
        uint64_t slot = state->bucket % JPS_BUCKETS, ahead = state->filled[slot / 64] >> slot % 64;
        state->bucket += ahead ? (uint64_t)lowest_bit(ahead) : 64 - slot % 64;
        if (ahead) return true;
    }
    return false;
}

static bool is_dead_end(const jps *state, nav_cell cell) {
    const bake_table *table = state->bound.table;
    if (!table->pockets) return false;
    pocket here = *pocket_at(table, cell);
    return !(pockets_meet(here, state->bound.numbers) || pockets_meet(here, state->first));
}

static void file_new_nodes(jps *state) {
    for (; state->filed < state->nodes.count; state->filed++) {
        jump_node *node = &state->nodes.items[state->filed];
        if (state->bound.table) {
            if (is_dead_end(state, cell_of(node))) continue;
            node->estimate =
                MAX(node->estimate, (uint32_t)landmark_estimate_at(state, cell_of(node)));
        }
        file_node(state, state->filed, node->cost + node->estimate);
    }
}

// NO_NODE if none is left that could lead to a better goal.
static uint32_t next_node(jps *state) {
    file_new_nodes(state);
    while (advance_bucket(state) && state->bucket << BUCKET_SHIFT < state->best) {
        uint64_t slot = state->bucket % JPS_BUCKETS;
        uint32_t number = state->heads[slot];
        const jump_node *node = &state->nodes.items[number];
        state->heads[slot] = node->next;
        state->filled[slot / 64] ^= (uint64_t)(node->next == NO_NODE) << slot % 64;
        uint64_t total = node->cost + node->estimate;
        if (!node->onward || total >= state->best) continue;
        if (total >> BUCKET_SHIFT <= state->bucket) return number;
        file_node(state, number, total);
    }
    return NO_NODE;
}

void nav_jps_begin(nav_search *search, jps *state, trip *run) {
    view *scene = &search->view;
    bool backward = nav_landmarks_way(scene, run) == BACKWARD;
    nav_cell first = backward ? run->target->goals[0].cell : run->start;
    const aim *target = nav_aim_over_hops(
        scene, backward ? nav_aim_homeward(scene, run) : run->target, HOP_FROM, STRAIGHT, DIAGONAL);
    uint64_t estimate = aim_estimate(target, first, STRAIGHT, DIAGONAL);
    double budget = with_rounding(run->max_cost) / surface_census(scene->map)->min_cost * STRAIGHT;
    *state = (jps){
        .run = run,
        .scene = scene,
        .target = target,
        .best = budget < 0x1p62 ? (uint64_t)budget + 1 : UINT64_MAX,
        .arrival = NO_NODE,
        .backward = backward,

        .horizon = (int)MIN(8 + 2 * estimate / STRAIGHT, (uint64_t)512),
        .plain = scene->walker.kind != BODY_DISC && !surface_census(scene->map)->fenced &&
                 scene->walker.rule == NAV_DIAGONAL_NO_CORNER_CUTTING,
        .heads = arena_take(&scene->scratch, JPS_BUCKETS * sizeof *state->heads),
    };
    if (!state->heads) return;
    nav_aim_over_landmarks(scene, target, true, &state->bound);
    if (state->bound.table && state->bound.table->pockets)
        state->first.number = pocket_at(state->bound.table, first)->number;
    plot *part = prepared_plot(state, chunk_of(first));
    int x = first.col & CHUNK_MASK, y = first.row & CHUNK_MASK;
    if (*scene->scratch.starved) return;
    state->bucket = estimate_at(state, first) >> BUCKET_SHIFT;
    reach_jump_point(state, part, x, y, 0, NO_NODE, ALL_WAYS);
}

static uint32_t nearest_node(const jps *state) {
    uint32_t best = NO_NODE;
    double least = INFINITY;
    for (uint32_t i = 0; i < state->nodes.count; i++) {
        const jump_node *node = &state->nodes.items[i];
        double distance = nav_aim_distance(state->run->target, cell_of(node));
        if (distance > least || (distance == least && node->cost >= state->nodes.items[best].cost))
            continue;
        least = distance;
        best = i;
    }
    return best;
}

// From its parent, a node lies along a diagonal and then straight on.
static void trace(nav_search *search, const jps *state, uint32_t number) {
    route *way = &state->run->way;
    const hop *via = NULL;
    for (const jump_node *node; number != NO_NODE; number = node->parent) {
        node = &state->nodes.items[number];
        nav_cell to = cell_of(node);
        nav_route_extend(&search->scratch, way, to, via);
        if (node->parent == NO_NODE) continue;
        nav_cell from = cell_of(&state->nodes.items[node->parent]);
        via = node->hopped ? nav_hop_between(state->scene->map->hops, from, to) : NULL;
        int dx = to.col - from.col, dy = to.row - from.row, slant = MIN(abs(dx), abs(dy));
        if (!via)
            nav_route_extend(&search->scratch, way,
                             (nav_cell){from.col + sign(dx) * slant, from.row + sign(dy) * slant},
                             NULL);
    }
    if (!state->backward) nav_route_reverse(way);
}

nav_result nav_jps_step(nav_search *search, jps *state) {
    trip *run = state->run;
    if (search->starved) return NAV_NO_MEMORY;
    for (uint32_t number; (number = next_node(state)) != NO_NODE;) {
        if (run->expanded == run->max_expanded) {
            run->end = TRIP_STOPPED;
            trace(search, state, nearest_node(state));
            return NAV_OK;
        }
        run->expanded++;
        if (trip_spend(search, run, expand(state, number))) return NAV_PENDING;
    }
    run->end = state->arrival == NO_NODE ? TRIP_EXHAUSTED : TRIP_ARRIVED;
    trace(search, state, state->arrival);
    return NAV_OK;
}
