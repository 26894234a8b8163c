// Both work on one floor, so the line is cut into pieces where it changes floor.
#include "path/finish.h"

// Takes the legs of `uncut` up to where they change floor. False if none is left.
static bool take_piece(nav_search *search, finishing *state) {
    const floor_layout *floors = search_view(search)->map->floors;
    floor_walk *walk = &state->walk;
    polyline *piece = &state->piece;
    piece->count = 0;
    if (!floors) {
        polyline_swap(piece, &state->uncut);
        return piece->count;
    }
    for (;;) {
        floor_walk before = *walk;
        if (state->next_leg == 1 || !nav_floor_walk_next(walk)) {
            if (state->next_leg == state->uncut.count) return piece->count;
            const nav_point *end = &state->uncut.items[state->next_leg++];
            before = *walk = nav_floor_walk_begin(floors, end[-1], flat_point(floors, *end));
            spend(search, 10 + 10 * (int64_t)point_distance(walk->from, walk->to));
            nav_floor_walk_next(walk);
        }
        if (piece->count && walk->floor != floor_of_point(floors, piece->items[0])) {
            *walk = before;
            return true;
        }
        if (!piece->count) polyline_add(search, piece, walk->start);
        polyline_add(search, piece, walk->end);
    }
}

// Adds a piece to `line`. The point that it shares with the one before goes if it is no turn,
// unless the line follows the ground, whose slope may change there.
static void join_piece(nav_search *search, finishing *state, polyline *line, bool follows_ground) {
    const floor_layout *floors = search_view(search)->map->floors;
    const nav_point *added = state->piece.items;
    size_t skipped = 0;
    if (line->count && --line->count && state->piece.count > 1 && !follows_ground) {
        nav_point at = flat_point(floors, added[0]);
        nav_point in = point_minus(at, flat_point(floors, line->items[line->count - 1]));
        nav_point out = point_minus(flat_point(floors, added[1]), at);
        skipped = fabs(point_cross(in, out)) <= 1e-9 * point_dot(in, out);
    }
    for (size_t i = skipped; i < state->piece.count; i++)
        ARRAY_PUSH(&search->scratch, line, added[i]);
}

nav_result nav_finishing_step(nav_search *search, finishing *state, const nav_path_query *query,
                              polyline *line) {
    bool follows_ground = query->follow_ground && search_grid(search)->default_map.has_relief;
    if (state->stage == TAKING_PIECE) {
        if (line->count < 2 || (query->margin == 0 && !follows_ground)) return NAV_OK;
        polyline_swap(line, &state->uncut);
        line->count = 0;
        state->next_leg = 1;
    }
    while (state->stage != TAKING_PIECE || take_piece(search, state)) {
        if (state->stage == TAKING_PIECE) {
            nav_margin_begin(&state->margin_keeping, &state->piece,
                             search_view(search)->body.radius +
                                 query->margin / search_grid(search)->def.cell_size);
            state->stage = KEEPING_MARGIN;
        }
        if (state->stage == KEEPING_MARGIN && query->margin > 0)
            TRY(nav_margin_step(search, &state->margin_keeping));
        state->stage = FOLLOWING_GROUND;
        if (follows_ground)
            TRY(nav_follow_ground_step(search, &state->ground_following, &state->piece));
        join_piece(search, state, line, follows_ground);
        state->stage = TAKING_PIECE;
    }
    return NAV_OK;
}
