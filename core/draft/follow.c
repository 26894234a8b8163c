// For each follower that an edit may concern: compose its chunks where its areas occur or where it
// has its own already, then see to their neighbours, then drop the own chunks that it no longer
// needs.
#include "draft/draft.h"
#include "map/baked_terrain.h"

static const map_chunk *chunk_in_base(const grid_draft *draft, nav_cell chunk_pos) {
    const follower *old = draft->follow.old;
    const map_chunk *own = old ? follower_own_chunk(old, chunk_pos) : NULL;
    bool is_there = own && same_cell(own->pos, chunk_pos);
    return is_there ? own : map_chunk_at(&draft->base->default_map, chunk_pos);
}

static nav_result survey_changes(nav_search *search, grid_draft *draft) {
    follow_state *state = &draft->follow;
    while (state->next_survey < state->changes.count) {
        chunk_change *change = &state->changes.items[state->next_survey++];
        nav_survey_areas(map_chunk_at(&draft->grid->default_map, change->pos), change->dirty,
                         &change->areas);
        for (int i = 0; i < AREA_SOLID / 64; i++) state->areas.words[i] |= change->areas.words[i];
        state->reach = box_union(state->reach, chunks_of(box_grown(change->dirty, FOLLOWER_HALO)));
        if (spend(search, 50 + (int64_t)box_area(change->dirty))) return NAV_PENDING;
    }
    return NAV_OK;
}

static bool has_own_chunk_in(const follower *item, box chunks) {
    chunks = box_overlap(chunks, item->extent);
    for (size_t i = 0; i < box_area(chunks); i++)
        if (follower_own_chunk(item, box_cell(chunks, i))) return true;
    return false;
}

static bool is_concerned(nav_search *search, const follow_state *state, const follower *item) {
    if (area_sets_meet(&state->areas, &item->costs->named)) return true;
    if (!boxes_meet(state->reach, item->extent)) return false;
    spend(search, 20 * (int64_t)state->changes.count);
    for (size_t i = 0; i < state->changes.count; i++) {
        const chunk_change *change = &state->changes.items[i];
        box near = box_union(change->dirty, box_grown(change->walls, FOLLOWER_HALO));
        if (has_own_chunk_in(item, chunks_of(near))) return true;
    }
    return false;
}

// The follower of the same name in the base, or NULL.
static const follower *find_in_base(const grid_draft *draft, int index) {
    const follower *item = grid_follower(draft->grid, index);
    const follower_set *old = &draft->base->followers;
    if (old->list == draft->grid->followers.list) return item;
    if (index < follower_count(old) && old->list->items[index]->costs == item->costs)
        return old->list->items[index];
    index = nav_followers_find(old, follower_name(item));
    return index < 0 ? NULL : old->list->items[index];
}

// Moves on to the next follower that has work to do, if there is one.
static bool start_follower(nav_search *search, grid_draft *draft) {
    follow_state *state = &draft->follow;
    for (; state->next_follower < follower_count(&draft->grid->followers); state->next_follower++) {
        if (state->is_for_one_profile && state->profile != FIRST_FOLLOWER + state->next_follower)
            continue;
        const follower *item = grid_follower(draft->grid, state->next_follower);
        state->old = find_in_base(draft, state->next_follower);
        state->is_rebuilt = draft->has_shifted || !state->old || state->old->costs != item->costs;
        if (state->is_rebuilt || is_concerned(search, state, item)) return true;
    }
    return false;
}

static void open_follower(follow_state *state, follower *item) {
    state->composed.count = 0;
    state->feels_cheaper = state->is_all_cheaper || !state->old;
    if (!state->is_rebuilt) return;
    state->has_new_walls = true;
    release(item->own_chunks.root);
    item->own_chunks.root = NULL;
    item->extent = (box){0};
    item->extra_cheaper_cells = 0;
}

// How many more cells of `area` are cheaper than in the bake on a follower's chunk than on the
// default map's.
static int32_t extra_cheaper_cells(const profile_map *map, const map_chunk *own, nav_cell chunk_pos,
                                   box area) {
    const map_chunk *followed = map_chunk_at(map, chunk_pos);
    if (!map->bake || own->cells == followed->cells) return 0;
    return nav_count_cheaper_cells(map, own, area) - nav_count_cheaper_cells(map, followed, area);
}

static bool compose(nav_search *search, grid_draft *draft, follower *item, chunk_change change) {
    follow_state *state = &draft->follow;
    const profile_map *before = &draft->base->default_map, *after = &draft->grid->default_map;
    const map_chunk *old = chunk_in_base(draft, change.pos);
    if (old == map_chunk_at(before, change.pos) &&
        !area_sets_meet(&change.areas, &item->costs->named)) {
        // Its own chunks nearby must still hear of the walls.
        return box_is_empty(change.walls) || ARRAY_PUSH(&search->scratch, &state->composed, change);
    }
    map_chunk *own = nav_follow_chunk(draft, item, old, &change);
    if (!nav_follower_keep(draft->grid->memory, item, own)) return false;
    item->extra_cheaper_cells += extra_cheaper_cells(after, own, change.pos, change.dirty);
    if (!state->is_rebuilt)
        item->extra_cheaper_cells -= extra_cheaper_cells(before, old, change.pos, change.dirty);
    state->feels_cheaper |= change.is_cheaper;
    state->has_new_walls |= !box_is_empty(change.walls);
    spend(search, 2000 + 8 * (int64_t)box_area(change.dirty) + own->obstacles.effort);
    return ARRAY_PUSH(&search->scratch, &state->composed, change);
}

static chunk_change whole_chunk(nav_search *search, const profile_map *map, size_t index) {
    chunk_change change = {.pos = box_cell(map->chunks, index)};
    const map_chunk *chunk = map_chunk_at(map, change.pos);
    change.dirty = box_of_chunk(change.pos);
    nav_survey_areas(chunk, change.dirty, &change.areas);
    spend(search, chunk->areas->stats.walkable + chunk->obstacles.effort);
    return change;
}

static nav_result compose_chunks(nav_search *search, grid_draft *draft, follower *item) {
    follow_state *state = &draft->follow;
    const profile_map *map = &draft->grid->default_map;
    while (state->next_chunk < (state->is_rebuilt ? box_area(map->chunks) : state->changes.count)) {
        size_t index = state->next_chunk++;
        if (!compose(search, draft, item,
                     state->is_rebuilt ? whole_chunk(search, map, index)
                                       : state->changes.items[index]))
            return fail_out_of_memory(search);
        if (spend(search, 100)) return NAV_PENDING;
    }
    for (size_t i = 0; i < state->changes.count; i++)
        state->feels_cheaper |= state->changes.items[i].is_cheaper &&
                                !follower_own_chunk(item, state->changes.items[i].pos);
    item->known_until = draft->grid->edit_number;
    item->last_cheaper_edit = state->feels_cheaper
                                  ? item->known_until
                                  : nav_follower_last_cheaper_edit(draft->base, state->old);
    return NAV_OK;
}

// Watches read the increases of this edit, even if it also made something cheaper.
static nav_result tidy_chunks(nav_search *search, grid_draft *draft, follower *item) {
    follow_state *state = &draft->follow;
    uint64_t horizon = MIN(item->last_cheaper_edit, draft->grid->edit_number - 1);
    while (state->next_chunk < state->composed.count) {
        const chunk_change *change = &state->composed.items[state->next_chunk++];
        if (!(state->stage == FOLLOW_SURROUND
                  ? nav_follow_surround(draft->grid, item, change)
                  : nav_follow_retire(draft->grid, item, change->pos, horizon)))
            return fail_out_of_memory(search);
        if (spend(search, 1500)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result update_follower(nav_search *search, grid_draft *draft) {
    follow_state *state = &draft->follow;
    follower *item =
        nav_followers_own(draft->grid->memory, &draft->grid->followers, state->next_follower);
    if (!item) return fail_out_of_memory(search);
    for (; state->stage <= FOLLOW_RETIRE; state->stage++, state->next_chunk = 0) {
        if (state->stage == FOLLOW_START)
            open_follower(state, item);
        else
            TRY((state->stage == FOLLOW_COMPOSE ? compose_chunks : tidy_chunks)(search, draft,
                                                                                item));
    }
    item->bytes = nav_own_chunks_bytes(&draft->grid->default_map.chunk_tree, &item->own_chunks);
    state->stage = FOLLOW_START;
    state->next_follower++;
    return NAV_OK;
}

nav_result nav_follow_step(nav_search *search, grid_draft *draft) {
    follow_state *state = &draft->follow;
    nav_grid *grid = draft->grid;
    if (!follower_count(&grid->followers)) return NAV_OK;
    TRY(survey_changes(search, draft));
    while (state->stage != FOLLOW_START || start_follower(search, draft))
        TRY(update_follower(search, draft));
    bool has_same_regions =
        lazy_get(&grid->default_map.regions) == lazy_get(&draft->base->default_map.regions);
    if (has_same_regions && !state->has_new_walls) return NAV_OK;
    return nav_followers_renew_caches(grid->memory, &grid->followers) ? NAV_OK
                                                                      : fail_out_of_memory(search);
}

nav_result nav_recount_followers(nav_search *search, nav_grid *grid, size_t *done) {
    const profile_map *map = &grid->default_map;
    size_t chunks = box_area(map->chunks);
    while (*done < chunks * (size_t)follower_count(&grid->followers)) {
        follower *item = nav_followers_own(grid->memory, &grid->followers, (int)(*done / chunks));
        if (!item) return fail_out_of_memory(search);
        if (*done % chunks == 0) item->extra_cheaper_cells = 0;
        nav_cell pos = box_cell(map->chunks, (*done)++ % chunks);
        const map_chunk *own = follower_own_chunk(item, pos);
        if (own) item->extra_cheaper_cells += extra_cheaper_cells(map, own, pos, box_of_chunk(pos));
        if (spend(search, own ? 20000 : 20)) return NAV_PENDING;
    }
    return NAV_OK;
}
