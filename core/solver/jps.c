// Jump point search as in Harabor and Grastien, "Improving Jump Point Search" (2014): rows and
// columns are scanned a word at a time, and the cells along a diagonal are not queued. It differs
// in four ways.
//
// - Goals and links are marked as turns in a private copy of their chunk's table, so no scan tests
//   for them.
// - A scan that comes to a copy from another floor goes on from its original, in the same
//   direction.
// - A scan that leads away from the goal, or runs very far, is queued to go on later. A short path
//   on a huge open map then touches only its own surroundings.
// - The queue is a ring of buckets about one cell wide. The order within a bucket is not exact, so
//   a cell may be reached again more cheaply, and the search ends only when no bucket can improve
//   on the best goal.
#include "search/floor_bounds.h"
#include "search/heuristic.h"
#include "search/landmarks.h"
#include "search/node_table.h"
#include "search/units.h"
#include "solver/solver.h"

#include <stdlib.h>

enum { JPS_BUCKETS = 1024 };

enum { BY_WALK, BY_LINK, BY_SEAM };

typedef struct jump_node {
    uint64_t cost;
    search_chunk *chunk;
    uint32_t parent;
    uint32_t next;     // in its bucket
    uint32_t estimate; // of the cost from here
    uint8_t x, y;      // in `chunk`
    uint8_t onward;    // a bit for each direction to look in; 0 once a better node replaced it
    uint8_t way_in;    // from its parent
} jump_node;

typedef struct {
    search_run *run;
    grid_view *view;
    const goal_set *goals;
    landmark_bound bound;
    const floor_bounds *floor_bounds; // may be NULL
    ARRAY(jump_node) nodes;
    uint32_t queued; // the nodes before this have been queued
    uint64_t best;   // the cost of the best goal so far, or just over the budget
    uint32_t arrival;
    uint64_t bucket; // the least total in the queue, in buckets

    int horizon; // a straight scan longer than this many cells is queued to go on later
    int longest; // and so is a diagonal one of this many
    // Where ground winds tightly over itself, a floor may lack some that a disc at home touches.
    // The cheapest route may then run over copies.
    bool has_uneven_seam;
    bool backward; // from the goal
    bool plain;    // a point's moves under the default rule
    uint64_t filled[JPS_BUCKETS / 64];
    uint32_t *heads;
} jps;

// Costs are in the units of units.h, since a bake's bounds are in those.
enum { STRAIGHT = SWEEP_STRAIGHT, DIAGONAL = SWEEP_DIAGONAL, BUCKET_SHIFT = 14, ALL_WAYS = 0xff };

// A diagonal scan is put off if, after this many steps, it lies this far behind the queue.
enum { PAUSE_STEPS = 16, PAUSE_BUCKETS = 3 };
static const uint32_t NO_NODE = UINT32_MAX;

// Makes a cell a turn for the scans in one direction that come to it.
ALWAYS_INLINE void add_stop(jump_table *table, const move_masks *masks, int x, int y, int ahead) {
    const int lane = DX[ahead] ? y : x;
    table->straight[ahead / 2][lane].left |= bit(DX[ahead] ? x : y);
    for (x -= DX[ahead], y -= DY[ahead]; !((x | y) & ~CHUNK_MASK); x -= DX[ahead], y -= DY[ahead]) {
        scan_outcome *from = &table->from[ahead / 2][DX[ahead] ? x : y];
        if (!has_bit(masks->moves[ahead][y], x) || has_bit((*from)[TURNING], lane)) return;
        (*from)[TURNING] |= bit(lane);
    }
    table->entering[ahead / 2][TURNING] |= bit(lane);
}

static void add_stops(grid_view *view, search_chunk *chunk, const uint64_t *stops) {
    jump_table *table = arena_take(&view->scratch, sizeof *table + sizeof nav_no_turns);
    if (!table) return;
    *table = *chunk->jumps;
    uint64_t(*turns)[CHUNK] = memcpy(table + 1, table->turns, sizeof nav_no_turns);
    table->turns = turns;
    chunk->jumps = table;
    for (int y = 0; y < CHUNK; y++)
        for (uint64_t left = stops[y]; left;) {
            int x = take_bit(&left);
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) {
                turns[i][y] |= bit(x);
                add_stop(table, chunk->masks, x, y, 2 * i);
            }
        }
}

static const uint64_t *find_linked(grid_view *view, const search_chunk *chunk) {
    uint64_t *rows = NULL;
    nav_cell first = {chunk->pos.col * CHUNK, chunk->pos.row * CHUNK};
    if (!map_link_count(view->map)) return NULL;
    EACH_LINK(link, view->map->links, LINK_FROM, first, CHUNK_CELLS) {
        if (is_seam(link)) continue;
        nav_cell from = link->ends[LINK_FROM];
        if (!rows && !(rows = arena_take_zeroed(&view->scratch, CHUNK * sizeof *rows))) return NULL;
        rows[from.row & CHUNK_MASK] |= bit(from.col & CHUNK_MASK);
    }
    return rows;
}

static search_chunk *prepared_chunk(jps *state, nav_cell chunk_pos) {
    search_chunk *chunk = view_chunk(state->view, chunk_pos);
    if (chunk->prepared) return chunk;
    chunk->prepared = true;
    chunk->jumps = nav_view_jumps(state->view, chunk);
    nav_mark_goal_cells(state->goals, state->view, chunk);
    if (chunk->goal_cells) add_stops(state->view, chunk, chunk->goal_cells);
    chunk->copies = copies_in(state->view->map->floors, chunk_pos);
    chunk->linked = find_linked(state->view, chunk);
    if (chunk->linked) add_stops(state->view, chunk, chunk->linked);
    return chunk;
}

ALWAYS_INLINE search_chunk *chunk_beside(jps *state, search_chunk *chunk, int direction) {
    search_chunk **next = &chunk->beside[direction / 2];
    if (UNLIKELY(!*next)) *next = prepared_chunk(state, stepped(chunk->pos, direction));
    return *next;
}

static inline nav_cell cell_in(const search_chunk *chunk, int x, int y) {
    return (nav_cell){chunk->pos.col * CHUNK + x, chunk->pos.row * CHUNK + y};
}

static nav_cell cell_of(const jump_node *node) {
    return cell_in(node->chunk, node->x, node->y);
}

static inline uint64_t landmark_estimate_at(const jps *state, nav_cell cell) {
    uint64_t estimate =
        landmark_estimate(&state->bound, landmark_distances_at(state->bound.table, cell));
    return MIN(estimate, (uint64_t)UINT32_MAX);
}

ALWAYS_INLINE uint64_t live_estimate_at(const jps *state, nav_cell cell) {
    if (!UNLIKELY(state->goals->floors))
        return octile_estimate(state->goals, cell, STRAIGHT, DIAGONAL);
    uint64_t estimate = octile_estimate(state->goals, cell, STRAIGHT, DIAGONAL);
    if (!state->floor_bounds) return estimate;
    return MAX(estimate, (uint64_t)floor_estimate(state->floor_bounds, cell) * OCTILE_WEIGHT);
}

static uint64_t estimate_at(const jps *state, nav_cell cell) {
    uint64_t estimate = live_estimate_at(state, cell);
    return state->bound.table ? MAX(estimate, landmark_estimate_at(state, cell)) : estimate;
}

// A node beyond the ring waits in its last bucket, and is queued again from there.
static inline void queue_node(jps *state, uint32_t number, uint64_t total) {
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
    search_chunk *chunk;
    int x, y;
    uint64_t cost;
    uint32_t parent;
} scan_position;

// The node is queued after the expansion, by when its landmark distances are in the cache.
ALWAYS_INLINE uint32_t add_node(jps *state, scan_position at, unsigned onward) {
    nav_cell cell = cell_in(at.chunk, at.x, at.y);
    if (state->bound.table) __builtin_prefetch(landmark_distances_at(state->bound.table, cell));
    uint64_t estimate = live_estimate_at(state, cell);
    uint32_t number = (uint32_t)state->nodes.count;
    jump_node node = {at.cost,       at.chunk,      at.parent,       NO_NODE, (uint32_t)estimate,
                      (uint8_t)at.x, (uint8_t)at.y, (uint8_t)onward, BY_WALK};
    if (at.cost + estimate >= state->best ||
        !ARRAY_PUSH(&state->view->scratch, &state->nodes, node))
        return NO_NODE;
    if (UNLIKELY(at.chunk->goal_cells && has_bit(at.chunk->goal_cells[at.y], at.x))) {
        state->best = at.cost;
        state->arrival = number;
    }
    return number;
}

static void reach_jump_point(jps *state, search_chunk *chunk, int x, int y, uint64_t cost,
                             uint32_t parent, unsigned onward) {
    bool known;
    uint32_t *number = node_slot(state->view, chunk, x, y, &known);
    if (!number || (known && state->nodes.items[*number].cost <= cost)) return;
    uint32_t added = add_node(state, (scan_position){chunk, x, y, cost, parent}, onward);
    if (added == NO_NODE) return;
    if (known) state->nodes.items[*number].onward = 0;
    chunk->nodes->seen[y] |= bit(x);
    *number = added;
}

static void pause_scan(jps *state, search_chunk *chunk, int x, int y, uint64_t cost,
                       uint32_t parent, int direction) {
    add_node(state, (scan_position){chunk, x, y, cost, parent}, 1u << direction);
}

ALWAYS_INLINE unsigned side_turns(const jps *state, int ahead, int side) {
    unsigned back = state->plain ? 0 : 1u << turned(ahead, 3 * side);
    return 1u << turned(ahead, side) | 1u << turned(ahead, 2 * side) | back;
}

// The directions to look in after a straight step into a cell of this lane.
ALWAYS_INLINE unsigned onward_from(const jps *state, const jump_line *line, int stop, int ahead) {
    return 1u << ahead | (has_bit(line->left, stop) ? side_turns(state, ahead, -1) : 0) |
           (has_bit(line->right, stop) ? side_turns(state, ahead, 1) : 0);
}

static void reach_by(jps *state, scan_position at, unsigned onward, uint8_t way_in) {
    size_t count = state->nodes.count;
    reach_jump_point(state, at.chunk, at.x, at.y, at.cost, at.parent, onward);
    if (state->nodes.count > count) state->nodes.items[count].way_in = way_in;
}

static bool have_same_moves(const move_masks *a, const move_masks *b, int x, int y) {
    uint64_t differing = a->stands[y] ^ b->stands[y];
    for (int direction = 0; direction < DIRECTIONS; direction++)
        differing |= a->moves[direction][y] ^ b->moves[direction][y];
    return !has_bit(differing, x);
}

// A scan has come to a copy. Floors lie whole chunks apart, so its original has the same x and y.
static void cross_seam(jps *state, scan_position at, int ahead) {
    nav_cell home = home_cell(state->view->map->floors, cell_in(at.chunk, at.x, at.y));
    const move_masks *of_copy = at.chunk->masks;
    at.chunk = prepared_chunk(state, chunk_of(home));
    state->has_uneven_seam |= !have_same_moves(of_copy, at.chunk->masks, at.x, at.y);
    unsigned onward = ALL_WAYS & ~(1u << opposite(ahead));
    const jump_table *table = at.chunk->jumps;
    if (!is_diagonal(ahead))
        onward = onward_from(state, &table->straight[ahead / 2][DX[ahead] ? at.y : at.x],
                             DX[ahead] ? at.x : at.y, ahead);
    else if (!has_bit(table->turns[ahead / 2][at.y], at.x))
        onward = 1u << turned(ahead, -1) | 1u << ahead | 1u << turned(ahead, 1);
    reach_by(state, at, onward, BY_SEAM);
}

ALWAYS_INLINE bool is_at_copy(const search_chunk *chunk, int x, int y) {
    return UNLIKELY(chunk->copies) && has_bit(chunk->copies[y], x);
}

ALWAYS_INLINE scan_outcome scan_outcome_at(scan_position at, int ahead) {
    return at.chunk->jumps->from[ahead / 2][DX[ahead] ? at.x : at.y] & bit(DX[ahead] ? at.y : at.x);
}

ALWAYS_INLINE void scan_straight(jps *state, scan_position at, int ahead) {
    const bool rising = DX[ahead] + DY[ahead] > 0;
    const int lane = DX[ahead] ? at.y : at.x;
    int from = DX[ahead] ? at.x : at.y, steps = 0;
    uint64_t before = rising ? (ALL_BITS - 1) << from : bit(from) - 1;
    for (scan_outcome seen = scan_outcome_at(at, ahead); !seen[TURNING];
         seen = at.chunk->jumps->entering[ahead / 2] & bit(lane)) {
        if (!seen[LEAVING]) return;
        if (UNLIKELY(steps > state->horizon)) {
            pause_scan(state, at.chunk, DX[ahead] ? from : lane, DX[ahead] ? lane : from,
                       at.cost + (uint64_t)steps * STRAIGHT, at.parent, ahead);
            return;
        }
        steps += rising ? CHUNK - from : from + 1;
        from = rising ? 0 : CHUNK_MASK;
        before = ALL_BITS;
        at.chunk = chunk_beside(state, at.chunk, ahead);
    }
    const jump_line *line = &at.chunk->jumps->straight[ahead / 2][lane];
    uint64_t turns = (line->left | line->right) & before;
    int stop = rising ? lowest_bit(turns) : highest_bit(turns);
    steps += rising ? stop - from : from - stop;
    int x = DX[ahead] ? stop : lane, y = DX[ahead] ? lane : stop;
    uint64_t cost = at.cost + (uint64_t)steps * STRAIGHT;
    if (is_at_copy(at.chunk, x, y))
        cross_seam(state, (scan_position){at.chunk, x, y, cost, at.parent}, ahead);
    else
        reach_jump_point(state, at.chunk, x, y, cost, at.parent,
                         onward_from(state, line, stop, ahead));
}

// Few of the scans that branch off a diagonal find anything, so they are sifted together. They
// start within the chunk of `at`, on the diagonal `slant` through it.
ALWAYS_INLINE void scan_branches(jps *state, scan_outcome all, scan_position at, int slant,
                                 int ahead) {
    uint64_t worth = all[TURNING], leaving = all[LEAVING];
    search_chunk *chunk = at.chunk;
    for (int steps = 0; (leaving &= ~worth) && steps <= state->horizon; steps += CHUNK) {
        chunk = chunk_beside(state, chunk, ahead);
        worth |= leaving & chunk->jumps->entering[ahead / 2][TURNING];
        leaving &= chunk->jumps->entering[ahead / 2][LEAVING];
    }
    for (worth |= leaving; worth;) {
        int lane = take_bit(&worth);
        int steps = DX[ahead] ? (lane - at.y) * DY[slant] : (lane - at.x) * DX[slant];
        scan_straight(state,
                      (scan_position){at.chunk, at.x + steps * DX[slant], at.y + steps * DY[slant],
                                      at.cost + (uint64_t)(steps * DIAGONAL), at.parent},
                      ahead);
    }
}

ALWAYS_INLINE bool may_step(scan_position at, int ahead) {
    return has_bit(at.chunk->masks->moves[ahead][at.y], at.x);
}

// Returns the steps that it took.
ALWAYS_INLINE int scan_diagonal(jps *state, scan_position at, int ahead) {
    const int across = DX[ahead] > 0 ? EAST : WEST, down = DY[ahead] > 0 ? SOUTH : NORTH;
    int steps = 0;
    while (may_step(at, ahead)) {
        if (UNLIKELY(((at.x + DX[ahead]) | (at.y + DY[ahead])) & ~CHUNK_MASK)) {
            if ((at.x + DX[ahead]) & ~CHUNK_MASK) {
                at.chunk = chunk_beside(state, at.chunk, across);
                at.x -= DX[ahead] * CHUNK;
            }
            if ((at.y + DY[ahead]) & ~CHUNK_MASK) {
                at.chunk = chunk_beside(state, at.chunk, down);
                at.y -= DY[ahead] * CHUNK;
            }
        }
        int room =
            MIN(DX[ahead] > 0 ? CHUNK_MASK - at.x : at.x, DY[ahead] > 0 ? CHUNK_MASK - at.y : at.y);
        int last = MIN(steps + room, (steps | (PAUSE_STEPS - 1)) + 1);
        scan_outcome rows = {0}, columns = {0};
        bool turns;
        do {
            at.x += DX[ahead];
            at.y += DY[ahead];
            at.cost += DIAGONAL;
            steps++;
            if (UNLIKELY(turns = has_bit(at.chunk->jumps->turns[ahead / 2][at.y], at.x))) break;
            rows |= scan_outcome_at(at, across);
            columns |= scan_outcome_at(at, down);
        } while ((steps < last) & may_step(at, ahead));
        scan_branches(state, rows, at, ahead, across);
        scan_branches(state, columns, at, ahead, down);
        if (UNLIKELY(turns)) {
            if (is_at_copy(at.chunk, at.x, at.y))
                cross_seam(state, at, ahead);
            else
                reach_jump_point(state, at.chunk, at.x, at.y, at.cost, at.parent,
                                 ALL_WAYS & ~(1u << opposite(ahead)));
            break;
        }
        if (steps % PAUSE_STEPS == 0 &&
            (steps >= state->longest ||
             at.cost + estimate_at(state, cell_in(at.chunk, at.x, at.y)) >
                 MIN((state->bucket + PAUSE_BUCKETS) << BUCKET_SHIFT, state->best - 1))) {
            pause_scan(state, at.chunk, at.x, at.y, at.cost, at.parent, ahead);
            break;
        }
    }
    return steps;
}

static void take_links(jps *state, scan_position at) {
    grid_view *view = state->view;
    double unit = STRAIGHT / (double)view->map->stats.min_cost;
    EACH_LINK(link, view->map->links, LINK_FROM, cell_in(at.chunk, at.x, at.y), 1) {
        nav_cell to = link->ends[LINK_TO];
        if (is_seam(link) || !view_stands(view, to)) continue;
        reach_by(state,
                 (scan_position){prepared_chunk(state, chunk_of(to)), to.col & CHUNK_MASK,
                                 to.row & CHUNK_MASK, at.cost + link_weight(link, unit), at.parent},
                 ALL_WAYS, BY_LINK);
    }
}

// Returns the work that it took.
ALWAYS_INLINE int expand(jps *state, uint32_t number) {
    jump_node node = state->nodes.items[number];
    scan_position at = {node.chunk, node.x, node.y, node.cost, number};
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
    if (UNLIKELY(at.chunk->linked && has_bit(at.chunk->linked[at.y], at.x))) take_links(state, at);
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

static void queue_new_nodes(jps *state) {
    for (; state->queued < state->nodes.count; state->queued++) {
        jump_node *node = &state->nodes.items[state->queued];
        if (state->bound.table) {
            if (is_dead_end(&state->bound, cell_of(node))) continue;
            node->estimate =
                MAX(node->estimate, (uint32_t)landmark_estimate_at(state, cell_of(node)));
        }
        queue_node(state, state->queued, node->cost + node->estimate);
    }
}

// NO_NODE if none is left that could lead to a better goal.
static uint32_t next_node(jps *state) {
    queue_new_nodes(state);
    while (advance_bucket(state) && state->bucket << BUCKET_SHIFT < state->best) {
        uint64_t slot = state->bucket % JPS_BUCKETS;
        uint32_t number = state->heads[slot];
        const jump_node *node = &state->nodes.items[number];
        state->heads[slot] = node->next;
        state->filled[slot / 64] ^= (uint64_t)(node->next == NO_NODE) << slot % 64;
        uint64_t total = node->cost + node->estimate;
        if (!node->onward || total >= state->best) continue;
        if (total >> BUCKET_SHIFT <= state->bucket) return number;
        queue_node(state, number, total);
    }
    return NO_NODE;
}

// An expansion cannot pause, and may make the moves of every chunk that it scans. That takes longer
// for a wider disc.
static int longest_scan(const grid_body *body) {
    return body->kind == BODY_DISC ? 1024 / body->reach : NAV_MAX_SIDE;
}

static void begin(nav_search *search, void *memory, search_run *run) {
    jps *state = memory;
    grid_view *view = search_view(search);
    bool backward = nav_landmarks_direction(view, run) == BACKWARD;
    nav_cell first = backward ? run->goals->items[0].cell : run->start;
    const goal_set *goals = nav_goals_with_shortcuts(
        view, backward ? nav_reversed_goals(view, run) : run->goals, first, LINK_FROM, NULL);
    uint64_t estimate = octile_estimate(goals, first, STRAIGHT, DIAGONAL);
    double budget = with_rounding(run->max_cost) / view->map->stats.min_cost * STRAIGHT;
    *state = (jps){
        .run = run,
        .view = view,
        .goals = goals,
        .floor_bounds = nav_floor_bounds(view, goals, first),
        .best = budget < 0x1p62 ? (uint64_t)budget + 1 : UINT64_MAX,
        .arrival = NO_NODE,
        .backward = backward,

        .horizon =
            (int)MIN(8 + 2 * estimate / STRAIGHT, (uint64_t)MIN(longest_scan(&view->body), 512)),
        .longest = longest_scan(&view->body),
        .plain = view->body.kind != BODY_DISC && !view->map->stats.has_shut_sides &&
                 view->body.rule == NAV_DIAGONAL_NO_CORNER_CUTTING,
        .heads = arena_take(&view->scratch, JPS_BUCKETS * sizeof *state->heads),
    };
    if (!state->heads) return;
    nav_landmark_bound_init(view, goals, first, true, &state->bound);
    search_chunk *chunk = prepared_chunk(state, chunk_of(first));
    int x = first.col & CHUNK_MASK, y = first.row & CHUNK_MASK;
    if (*view->scratch.out_of_memory) return;
    state->bucket = estimate_at(state, first) >> BUCKET_SHIFT;
    reach_jump_point(state, chunk, x, y, 0, NO_NODE, ALL_WAYS);
}

static uint32_t nearest_node(const jps *state) {
    uint32_t best = NO_NODE;
    double least = INFINITY;
    for (uint32_t i = 0; i < state->nodes.count; i++) {
        const jump_node *node = &state->nodes.items[i];
        double distance = nav_goal_distance(state->run->goals, cell_of(node));
        if (distance > least || (distance == least && node->cost >= state->nodes.items[best].cost))
            continue;
        least = distance;
        best = i;
    }
    return best;
}

// From its parent, a node lies along a diagonal and then straight on.
static void trace(nav_search *search, const jps *state, uint32_t number) {
    cell_route *route = &state->run->route;
    const directed_link *via = NULL;
    for (const jump_node *node; number != NO_NODE; number = node->parent) {
        node = &state->nodes.items[number];
        nav_cell to = cell_of(node);
        nav_route_extend(&search->scratch, route, to, via);
        if (node->parent == NO_NODE) continue;
        nav_cell from = cell_of(&state->nodes.items[node->parent]);
        via = node->way_in == BY_LINK ? nav_link_between(state->view->map->links, from, to) : NULL;
        if (node->way_in == BY_SEAM) {
            static const directed_link seam;
            const floor_layout *floors = state->view->map->floors;
            to = stored_cell(floors, floor_of(floors, from), flat_cell(floors, to));
            nav_route_extend(&search->scratch, route, to, &seam);
        }
        int dx = to.col - from.col, dy = to.row - from.row, slant = MIN(abs(dx), abs(dy));
        if (!via)
            nav_route_extend(&search->scratch, route,
                             (nav_cell){from.col + sign(dx) * slant, from.row + sign(dy) * slant},
                             NULL);
    }
    if (!state->backward) nav_route_reverse(route);
}

static bool must_decline(const jps *state) {
    if (state->has_uneven_seam) return true;
    if (state->run->end != RUN_EXHAUSTED) return false;
    // Jump points are too sparse to give the best cell within a cost. And among copies, a disc has
    // other route points, by which it may pass a gap that it only just fits.
    return state->run->max_cost < INFINITY ||
           (state->view->map->floors && state->view->body.kind == BODY_DISC);
}

static nav_result step(nav_search *search, void *memory) {
    jps *state = memory;
    search_run *run = state->run;
    if (search->out_of_memory) return NAV_NO_MEMORY;
    for (uint32_t number; !state->has_uneven_seam && (number = next_node(state)) != NO_NODE;) {
        if (run->expanded == run->max_expanded) {
            run->end = RUN_STOPPED;
            trace(search, state, nearest_node(state));
            return NAV_OK;
        }
        run->expanded++;
        if (run_spend(search, run, expand(state, number))) return NAV_PENDING;
    }
    run->end = state->arrival == NO_NODE ? RUN_EXHAUSTED : RUN_ARRIVED;
    if (must_decline(state)) {
        nav_view_rewind(state->view);
        run->end = RUN_DECLINED;
    } else {
        trace(search, state, state->arrival);
    }
    return NAV_OK;
}

// Scans never stop at a copy. Only a disc's end beside a seam may be one.
static bool ends_at_copy(const floor_layout *floors, const search_run *run) {
    for (size_t i = 0; i < run->goals->count; i++)
        if (run->goals->items[i].has_cell && is_copy(floors, run->goals->items[i].cell))
            return true;
    return is_copy(floors, run->start);
}

// Each link is a jump point that scans every way, so among many the sweeps are quicker.
static bool suits(const grid_view *view, const search_run *run) {
    const profile_map *map = view->map;
    if (map->floors && ends_at_copy(map->floors, run)) return false;
    return view->suits_jumps && map_link_count(map) <= 64 + map->stats.walkable / (2 * TILE_CELLS);
}

const solver nav_jps_solver = {suits, sizeof(jps), begin, step};
