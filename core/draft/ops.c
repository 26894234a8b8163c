// What each kind of op means: its changes to the registries, and the strokes that it takes.
#include "draft/draft.h"

// Adds the stroke for each profile in a mask, and for each floor.
static nav_result add_strokes(nav_search *search, grid_draft *draft, draft_stroke stroke,
                              uint64_t profiles) {
    const floor_layout *floors = grid_floors(draft->grid);
    box limit = flat_bounds(&draft->grid->default_map);
    if (stroke.kind == STROKE_ERASE) limit = cells_of_chunks(chunks_of(limit));
    box area = stroke.obstacle ? stroke.obstacle->outline.bounds : stroke.outline.bounds;
    // A cell's edges also depend on the cells around it.
    area = box_overlap(box_grown(area, stroke.edges_dirty), limit);
    while (profiles) {
        stroke.profile = take_bit(&profiles);
        for (stroke.floor = 0; stroke.floor < floor_count(floors); stroke.floor++) {
            stroke.area = stored_box(floors, stroke.floor, area);
            stroke.chunks = chunks_of(stroke.area);
            if (!ARRAY_PUSH(&search->scratch, &draft->strokes, stroke)) return NAV_NO_MEMORY;
            retain(stroke.obstacle);
        }
    }
    return NAV_OK;
}

static outline outline_of(box area) {
    return (outline){.kind = NAV_SHAPE_CELLS, .bounds = area};
}

static uint64_t all_profiles(const nav_grid *grid) {
    return bit_span(0, grid->profile_count);
}

static nav_result make_profile(nav_search *search, grid_draft *draft, const char *name) {
    nav_grid *grid = draft->grid;
    if (grid->profile_count == NAV_MAX_PROFILES)
        return nav_fail(search, NAV_LIMIT, "the edit would make more than %d profiles",
                        NAV_MAX_PROFILES);
    if (!nav_add_profile(grid, name)) return fail_out_of_memory(search);
    draft_stroke stroke = {.kind = STROKE_OPEN,
                           .edges_dirty = grid_floors(grid),
                           .outline = outline_of(flat_bounds(&grid->default_map))};
    if (grid_floors(grid)) draft->relinked |= 1u << (grid->profile_count - 1); // for the seams
    return add_strokes(search, draft, stroke, bit(grid->profile_count - 1));
}

static nav_result find_profiles(nav_search *search, grid_draft *draft, const nav_op *op,
                                uint32_t *mask) {
    bool is_clearing = op->kind == NAV_OP_CLEAR_OBSTACLES;
    *mask = op->profiles.count ? 0 : is_clearing ? UINT32_MAX : 1;
    for (size_t i = 0; i < op->profiles.count; i++) {
        const char *name = op->profiles.names[i];
        if (nav_find_profile(draft->grid, name) >= FIRST_FOLLOWER)
            return nav_fail(search, NAV_INVALID,
                            "profiles has \"%.128s\", which follows \"default\"; edit that one, "
                            "with an area",
                            name);
        if (nav_find_profile(draft->grid, name) < 0 && !is_clearing)
            TRY(make_profile(search, draft, name));
        int index = nav_find_profile(draft->grid, name);
        if (index >= 0) *mask |= 1u << index;
    }
    return NAV_OK;
}

static nav_result plan_shape(nav_search *search, grid_draft *draft, const nav_op *op,
                             const nav_shape *shape, uint32_t profiles) {
    size_t corners = shape_point_count(shape);
    nav_point *points = corners ? arena_take(&search->scratch, corners * sizeof *points) : NULL;
    if (corners && !points) return NAV_NO_MEMORY;
    draft_stroke stroke = {.kind = STROKE_SHAPE,
                           .op = op,
                           .edges_dirty = op->kind == NAV_OP_SET_EXITS,
                           .outline = nav_outline_create(&draft->grid->def, shape, points)};
    return add_strokes(search, draft, stroke, profiles);
}

static nav_result plan_patch(nav_search *search, grid_draft *draft, const nav_op *op,
                             uint32_t profiles) {
    draft_stroke stroke = {.kind = STROKE_PATCH,
                           .op = op,
                           .edges_dirty = op->kind != NAV_OP_PATCH,
                           .outline = outline_of(nav_box_of_rect(op->patch.area))};
    return add_strokes(search, draft, stroke, profiles);
}

static obstacle *create_obstacle(const nav_grid *grid, const nav_obstacle *given,
                                 uint32_t profiles) {
    size_t corners = shape_point_count(&given->shape);
    obstacle *item =
        nav_record_create(grid->memory, sizeof *item + 2 * corners * sizeof(nav_point), given->id);
    if (!item) return NULL;
    item->shape = given->shape;
    if (corners)
        item->shape.polygon.points =
            memcpy(item->points, given->shape.polygon.points, corners * sizeof(nav_point));
    item->outline = nav_outline_create(&grid->def, &item->shape, item->points + corners);
    item->cost = given->cost;
    item->area = given->area;
    item->profiles = profiles;
    item->edit_number = grid->edit_number;
    return item;
}

static nav_result stroke_obstacle(nav_search *search, grid_draft *draft, const obstacle *item,
                                  stroke_kind kind) {
    return add_strokes(search, draft, (draft_stroke){.kind = kind, .obstacle = item},
                       item->profiles);
}

// Puts `item` in the place of the obstacle `id`. Either may be missing.
static nav_result replace_obstacle(nav_search *search, grid_draft *draft, const char *id,
                                   const obstacle *item) {
    nav_grid *grid = draft->grid;
    const obstacle *old = nav_registry_find(&grid->obstacles, id);
    if (old) TRY(stroke_obstacle(search, draft, old, STROKE_REMOVE));
    if (!nav_registry_put(grid->memory, &grid->obstacles, id, item))
        return fail_out_of_memory(search);
    if (!item) return NAV_OK;
    if (draft->require_open && nav_outline_leaves(&item->outline, flat_bounds(&grid->default_map)))
        draft->covers_blocked = true;
    return stroke_obstacle(search, draft, item, STROKE_ADD);
}

static nav_result put_obstacle(nav_search *search, grid_draft *draft, const nav_obstacle *given,
                               uint32_t profiles) {
    obstacle *item = create_obstacle(draft->grid, given, profiles);
    nav_result result =
        item ? replace_obstacle(search, draft, given->id, item) : fail_out_of_memory(search);
    release(item);
    return result;
}

typedef struct {
    nav_search *search;
    grid_draft *draft;
    stroke_kind kind;
    uint32_t profiles;
} obstacle_visit;

static void stroke_listed(void *context, const void *entry) {
    obstacle_visit *all = context;
    const obstacle *item = entry;
    if (item->profiles & all->profiles)
        (void)stroke_obstacle(all->search, all->draft, item, all->kind);
}

static nav_result stroke_some_obstacles(nav_search *search, grid_draft *draft, stroke_kind kind,
                                        uint32_t profiles) {
    op_progress *progress = &draft->progress;
    size_t count =
        nav_registry_visit_some(&draft->grid->obstacles, &progress->obstacles, stroke_listed,
                                &(obstacle_visit){search, draft, kind, profiles});
    progress->is_unfinished = !progress->obstacles.is_done;
    spend(search, 200 * (int64_t)count);
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}

// The strokes keep their obstacles alive until no chunk lists them.
static nav_result clear_obstacles(nav_search *search, grid_draft *draft, uint32_t profiles) {
    nav_grid *grid = draft->grid;
    TRY(stroke_some_obstacles(search, draft, STROKE_REMOVE, profiles));
    if (profiles == UINT32_MAX) {
        if (!draft->progress.is_unfinished) registry_clear(&grid->obstacles);
        return NAV_OK;
    }
    for (size_t i = 0; i < draft->strokes.count; i++)
        if (!nav_registry_put(grid->memory, &grid->obstacles,
                              draft->strokes.items[i].obstacle->record.id, NULL))
            return fail_out_of_memory(search);
    return NAV_OK;
}

// Takes over `item`, which may be NULL to remove the id.
static nav_result put_record(nav_search *search, registry *set, const char *id, const void *item) {
    bool put = nav_registry_put(search_grid(search)->memory, set, id, item);
    release(item);
    return put ? NAV_OK : fail_out_of_memory(search);
}

static nav_result put_target(nav_search *search, nav_grid *grid, const nav_target *given) {
    target_record *item = nav_record_create(grid->memory, sizeof *item, given->id);
    if (!item) return fail_out_of_memory(search);
    item->target = *given;
    item->target.id = item->record.id;
    return put_record(search, &grid->targets, given->id, item);
}

// The profiles on which `next` is as good as the link that it replaces.
static uint32_t profiles_still_linked(const link_record *old, const link_record *next) {
    return next && memcmp(old->ends, next->ends, sizeof old->ends) == 0 &&
                   next->link.cost <= old->link.cost && next->link.two_way >= old->link.two_way
               ? next->profiles
               : 0;
}

// Takes over `item`, which may be NULL, and puts it in the place of the link `id`.
static nav_result replace_link(nav_search *search, grid_draft *draft, const char *id,
                               const link_record *item) {
    const link_record *old = nav_registry_find(&draft->grid->links, id);
    draft->relinked |= (old ? old->profiles : 0) | (item ? item->profiles : 0);
    for (int end = LINK_FROM; old && follower_count(&draft->base->followers) && end <= LINK_TO;
         end++)
        (void)add_strokes(search, draft,
                          (draft_stroke){.kind = STROKE_TOUCH,
                                         .outline = outline_of(box_of_cell(old->ends[end]))},
                          old->profiles & 1);
    for (uint64_t lost = old ? old->profiles & ~profiles_still_linked(old, item) : 0; lost;) {
        int profile = take_bit(&lost);
        for (int end = LINK_FROM; end <= LINK_TO; end++)
            ARRAY_PUSH(&search->scratch, &draft->unlinked, (profile_cell){profile, old->ends[end]});
    }
    return put_record(search, &draft->grid->links, id, item);
}

static nav_cell cell_of_place(const nav_grid *grid, nav_place place) {
    return map_cell_at(&grid->default_map,
                       nav_point_on_floor(grid, flat_point_of(grid, place), place_height(place)));
}

static nav_result put_link(nav_search *search, grid_draft *draft, const nav_link *given,
                           uint32_t profiles) {
    nav_grid *grid = draft->grid;

    const char *kind = given->kind ? given->kind : "", *data = given->data ? given->data : "";
    size_t kind_size = strlen(kind) + 1, data_size = strlen(data) + 1;
    link_record *item =
        nav_record_create(grid->memory, sizeof *item + kind_size + data_size, given->id);
    if (!item) return fail_out_of_memory(search);
    item->link = *given;
    item->link.id = item->record.id;
    item->link.kind = memcpy(item->text, kind, kind_size);
    item->link.data = memcpy(item->text + kind_size, data, data_size);
    item->ends[LINK_FROM] = cell_of_place(grid, given->from);
    item->ends[LINK_TO] = cell_of_place(grid, given->to);
    item->profiles = profiles;
    for (uint64_t left = profiles; left;)
        grid_map(grid, take_bit(&left))->last_cheaper_edit = grid->edit_number;
    return replace_link(search, draft, given->id, item);
}

// Wipes what lies in `area` and not in `kept`.
static nav_result erase_outside(nav_search *search, grid_draft *draft, box area, box kept) {
    kept = box_overlap(area, kept);
    if (box_is_empty(kept)) kept = (box){area.x0, area.y0, area.x0, area.y0};
    box strips[] = {{area.x0, area.y0, area.x1, kept.y0},
                    {area.x0, kept.y1, area.x1, area.y1},
                    {area.x0, kept.y0, kept.x0, kept.y1},
                    {kept.x1, kept.y0, area.x1, kept.y1}};
    for (int i = 0; i < 4; i++)
        TRY(add_strokes(search, draft,
                        (draft_stroke){.kind = STROKE_ERASE,
                                       .edges_dirty = true,
                                       .outline = outline_of(strips[i])},
                        all_profiles(draft->grid)));
    return NAV_OK;
}

static nav_result move_bounds(nav_search *search, grid_draft *draft, nav_cell first) {
    nav_grid *grid = draft->grid;
    box old = grid->default_map.bounds;
    grid->def.first_cell = first;
    box new = nav_map_create(&grid->def).bounds;
    for (int i = 0; i < grid->profile_count; i++) grid_map(grid, i)->bounds = new;
    TRY(add_strokes(search, draft, (draft_stroke){.kind = STROKE_SHIFT}, all_profiles(grid)));
    TRY(erase_outside(search, draft, old, new));
    return erase_outside(search, draft, new, old);
}

// Obstacles keep their places in the world, so they are removed and added again.
static nav_result move_window(nav_search *search, grid_draft *draft, nav_cell first) {
    if (!draft->progress.has_moved_window) {
        TRY(stroke_some_obstacles(search, draft, STROKE_REMOVE, UINT32_MAX));
        if (draft->progress.is_unfinished) return NAV_OK;
        draft->progress = (op_progress){.has_moved_window = true};
        TRY(move_bounds(search, draft, first));
    }
    return stroke_some_obstacles(search, draft, STROKE_ADD, UINT32_MAX);
}

static nav_result set_rules(grid_draft *draft, const nav_op *op) {
    nav_grid *grid = draft->grid;
    nav_grid_def old = grid->def;
    if (op->rules.has_diagonal) grid->def.diagonal = op->rules.diagonal;
    if (op->rules.has_radius) grid->def.radius = op->rules.radius;
    if (old.diagonal == grid->def.diagonal && old.radius == grid->def.radius) return NAV_OK;
    for (int i = 0; i < grid->profile_count; i++)
        grid_map(grid, i)->last_cheaper_edit = grid->edit_number;
    draft->changed = flat_bounds(&grid->default_map);
    return NAV_OK;
}

static nav_result check_may_follow(nav_search *search, const nav_grid *grid, const char *name) {
    int profile = nav_find_profile(grid, name);
    if (profile < 0 || profile >= FIRST_FOLLOWER) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "id is \"%.128s\", which is a profile with a map of its own", name);
}

static nav_result put_profile(nav_search *search, nav_grid *grid,
                              const nav_following_profile *given) {
    TRY(check_may_follow(search, grid, given->id));
    int index = nav_followers_find(&grid->followers, given->id);
    if (index < 0 && follower_count(&grid->followers) == NAV_MAX_FOLLOWING_PROFILES)
        return nav_fail(search, NAV_LIMIT, "the edit would make more than %d following profiles",
                        NAV_MAX_FOLLOWING_PROFILES);
    const area_costs *costs = nav_area_costs_create(grid->memory, given);
    bool is_put =
        costs && ((index >= 0 && nav_area_costs_equal(costs, grid_follower(grid, index)->costs)) ||
                  nav_followers_put(grid->memory, &grid->followers, costs,
                                    grid->default_map.chunk_tree.depth));
    release(costs);
    spend(search, 20 * follower_count(&grid->followers));
    return is_put ? NAV_OK : fail_out_of_memory(search);
}

static nav_result remove_profile(nav_search *search, grid_draft *draft, const char *name) {
    nav_grid *grid = draft->grid;
    TRY(check_may_follow(search, grid, name));
    int index = nav_followers_find(&grid->followers, name);
    if (index < 0) return NAV_OK;
    draft->follow.has_new_walls = true;
    spend(search, 20 * follower_count(&grid->followers));
    return nav_followers_remove(grid->memory, &grid->followers, index) ? NAV_OK
                                                                       : fail_out_of_memory(search);
}

nav_result nav_plan_op(nav_search *search, grid_draft *draft, const nav_op *op) {
    uint32_t profiles;
    TRY(find_profiles(search, draft, op, &profiles));
    switch (op->kind) {
    case NAV_OP_SET: return plan_shape(search, draft, op, &op->set.shape, profiles);
    case NAV_OP_SET_EXITS: return plan_shape(search, draft, op, &op->exits.shape, profiles);
    case NAV_OP_PATCH:
    case NAV_OP_PATCH_EXITS:
    case NAV_OP_PATCH_HEIGHTS: return plan_patch(search, draft, op, profiles);
    case NAV_OP_PUT_OBSTACLE: return put_obstacle(search, draft, &op->obstacle, profiles);
    case NAV_OP_REMOVE_OBSTACLE: return replace_obstacle(search, draft, op->id, NULL);
    case NAV_OP_CLEAR_OBSTACLES: return clear_obstacles(search, draft, profiles);
    case NAV_OP_PUT_TARGET: return put_target(search, draft->grid, &op->target);
    case NAV_OP_REMOVE_TARGET: return put_record(search, &draft->grid->targets, op->id, NULL);
    case NAV_OP_PUT_LINK: return put_link(search, draft, &op->link, profiles);
    case NAV_OP_REMOVE_LINK: return replace_link(search, draft, op->id, NULL);
    case NAV_OP_MOVE_WINDOW: return move_window(search, draft, op->first_cell);
    case NAV_OP_SET_RULES: return set_rules(draft, op);
    case NAV_OP_PUT_PROFILE: return put_profile(search, draft->grid, &op->profile);
    case NAV_OP_REMOVE_PROFILE: return remove_profile(search, draft, op->id);
    }
    return NAV_OK;
}
