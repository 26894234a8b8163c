#include "search/subgoals.h"

// Where a leg stands.
typedef struct {
    size_t index;
    uint32_t weight;
} leg_end;

ALWAYS_INLINE bool finds(const subgoal_grid *grid, leg_end at, int direction) {
    return grid->jumps[at.index][direction] & JUMP_FINDS;
}

ALWAYS_INLINE leg_end jump(const subgoal_grid *grid, leg_end at, int direction) {
    uint32_t steps = grid->jumps[at.index][direction] & JUMP_STEPS;
    return (leg_end){at.index + steps * index_step(grid, direction),
                     at.weight +
                         steps * (is_diagonal(direction) ? SWEEP_DIAGONAL : SWEEP_STRAIGHT)};
}

ALWAYS_INLINE void add_leg(const subgoal_grid *grid, leg_end at, arena *scratch,
                           subgoal_edges *legs) {
    ARRAY_PUSH(scratch, legs, (subgoal_edge){subgoal_number(grid, at.index), at.weight});
}

ALWAYS_INLINE void scan_second_part(const subgoal_grid *grid, leg_end at, int direction,
                                    arena *scratch, subgoal_edges *legs) {
    if (!finds(grid, at, direction)) return;
    do at = jump(grid, at, direction);
    while (UNLIKELY(!is_subgoal(grid, at.index)));
    add_leg(grid, at, scratch, legs);
}

ALWAYS_INLINE void scan_first_part(const subgoal_grid *grid, leg_end at, int direction, int turn,
                                   arena *scratch, subgoal_edges *legs) {
    while (finds(grid, at, direction)) {
        at = jump(grid, at, direction);
        if (is_subgoal(grid, at.index)) {
            add_leg(grid, at, scratch, legs);
            return;
        }
        __builtin_prefetch(grid->jumps[jump(grid, at, direction).index]);
        scan_second_part(grid, at, turned(direction, -turn), scratch, legs);
        scan_second_part(grid, at, turned(direction, turn), scratch, legs);
    }
}

void nav_subgoal_legs(const subgoal_grid *grid, nav_cell from, arena *scratch,
                      subgoal_edges *legs) {
    const subgoal_grid own = *grid; // so that its members stay in registers
    leg_end at = {box_index(own.bounds, from), 0};
    // On open ground each jump leads out of the cache, so the first ones are fetched together.
    for (int direction = 0; direction < DIRECTIONS; direction++)
        __builtin_prefetch(own.jumps[jump(&own, at, direction).index]);
    for (int direction = 0, turn = leg_turn(&own); direction < DIRECTIONS; direction += turn)
        if (is_first_part(&own, direction))
            scan_first_part(&own, at, direction, turn, scratch, legs);
        else
            scan_second_part(&own, at, direction, scratch, legs);
}

static bool line_is_open(const subgoal_grid *grid, nav_cell from, nav_cell to) {
    int direction = direction_between(from, to);
    size_t index = box_index(grid->bounds, from);
    for (int left = MAX(__builtin_abs(to.col - from.col), __builtin_abs(to.row - from.row));
         left > 0;) {
        int steps = grid->jumps[index][direction] & JUMP_STEPS;
        if (!steps) return false;
        index += (size_t)steps * index_step(grid, direction);
        left -= steps;
    }
    return true;
}

bool nav_subgoal_leg_is_open(const subgoal_grid *grid, nav_cell from, nav_cell to) {
    nav_cell corner = leg_corner(grid, from, to);
    return line_is_open(grid, from, corner) && line_is_open(grid, corner, to);
}
