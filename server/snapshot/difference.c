#include "snapshot/difference.h"

#include <nav/storage.h>
#include <stdlib.h>

#include "base/list.h"
#include "convert/describe.h"

#define CREATE(a, name) message_create((a), &navd__v1__##name##__descriptor)

// Layers are compared in blocks of this side. The costs are in nanoseconds for one block.
enum { BLOCK = 64, BLOCK_CELLS = BLOCK * BLOCK, COMPARING_COST = 500, READING_COST = 15000 };

// `op` is NULL if memory ran out.
static bool add_op(grid_difference *d, Navd__V1__EditOp *op, size_t *bytes) {
    if (!op) return false;
    d->ops[d->op_count++] = op;
    *bytes += protobuf_c_message_get_packed_size(&op->base);
    return true;
}

static bool overwrite(grid_difference *d, Navd__V1__EditOp *op) {
    return add_op(d, op, &d->overwritten_bytes);
}

static size_t profile_count(const nav_grid *grid) {
    return grid ? nav_grid_statistics(grid).profiles : 1;
}

// The window and the rules

// Profiles with a map of their own are never removed, and keep their order.
static bool has_profiles_of(const nav_grid *grid, const nav_grid *earlier) {
    if (profile_count(earlier) > profile_count(grid)) return false;
    for (size_t i = 0; i < profile_count(earlier); i++)
        if (strcmp(nav_grid_profile(earlier, i), nav_grid_profile(grid, i)) != 0) return false;
    return true;
}

bool grid_difference_exists(const nav_grid *from, const nav_grid *to, arena *a) {
    Navd__V1__PutGridRequest *edited = describe_ground(a, from), *wanted = describe_ground(a, to);
    if (!edited || !wanted) return false;
    edited->first_cell = wanted->first_cell;
    edited->has_diagonal_case = wanted->has_diagonal_case;
    edited->diagonal = wanted->diagonal;
    edited->radius = wanted->radius;
    return messages_equal(&edited->base, &wanted->base) && has_profiles_of(to, from);
}

static Navd__V1__EditOp *describe_move(arena *a, nav_cell first_cell) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->move_window = CREATE(a, edit_op__move_window)) ||
        !(op->move_window->first_cell = CREATE(a, cell)))
        return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_MOVE_WINDOW;
    write_cell(first_cell, op->move_window->first_cell);
    return op;
}

static Navd__V1__EditOp *describe_rules(arena *a, const nav_grid_def *def) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->set_rules = CREATE(a, edit_op__set_rules))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_SET_RULES;
    SET_OPTIONAL(op->set_rules, diagonal, (Navd__V1__Grid__Diagonal)def->diagonal);
    SET_OPTIONAL(op->set_rules, radius, def->radius);
    return op;
}

static bool compare_window_and_rules(grid_difference *d, arena *a) {
    const nav_grid_def *old = nav_grid_definition(d->from), *new = nav_grid_definition(d->to);
    bool has_moved =
        old->first_cell.col != new->first_cell.col || old->first_cell.row != new->first_cell.row;
    bool has_other_rules = old->diagonal != new->diagonal || old->radius != new->radius;
    return (!has_moved || overwrite(d, describe_move(a, new->first_cell))) &&
           (!has_other_rules || overwrite(d, describe_rules(a, new)));
}

// Layers

typedef struct floor_block {
    int32_t floor;
    nav_rect area;
} floor_block;

typedef struct layer_kind {
    nav_layer layer;
    size_t value_size;
    union {
        float number;
        uint8_t byte;
    } open_ground; // the value of a cell that no edit has touched
    Navd__V1__EditOp *(*describe)(arena *, nav_rect block, const void *values);
} layer_kind;

static const layer_kind profile_layers[] = {
    {NAV_LAYER_TERRAIN, sizeof(float), {.number = 1}, describe_terrain},
    {NAV_LAYER_EXITS, sizeof(uint8_t), {.byte = NAV_EXIT_ALL}, describe_exits},
};
// The last is only on a grid with a relief.
static const layer_kind grid_layers[] = {
    {NAV_LAYER_AREA, sizeof(uint8_t), {.byte = 0}, describe_areas},
    {NAV_LAYER_HEIGHT, sizeof(float), {.number = 0}, describe_heights},
};

static size_t profile_layer_count(const grid_difference *d) {
    return profile_count(d->to) * COUNT_OF(profile_layers);
}

static size_t layer_count(const grid_difference *d) {
    // The heights of several floors never change, and are a part of the ground.
    bool has_heights =
        nav_grid_definition(d->to)->relief.enabled && nav_grid_floor_count(d->to) == 1;
    return profile_layer_count(d) + COUNT_OF(grid_layers) - !has_heights;
}

// An op makes the profiles that it names. This one does no more, since its cell is off the grid.
static Navd__V1__EditOp *describe_profile(arena *a, const nav_grid *grid, size_t profile) {
    nav_rect beside = {grid_area(grid).col - 1, grid_area(grid).row, 1, 1};
    return describe_op_profiles(a, grid, UINT32_C(1) << profile,
                                describe_terrain(a, beside, &(float){1}));
}

static void fill_with_open_ground(const layer_kind *kind, size_t cells, void *values) {
    if (kind->value_size == sizeof(uint8_t)) {
        memset(values, kind->open_ground.byte, cells);
        return;
    }
    for (size_t i = 0; i < cells; i++) ((float *)values)[i] = kind->open_ground.number;
}

static bool has_areas(const nav_grid *grid, nav_rect block) {
    return !nav_grids_store_alike(NULL, grid, NAV_LAYER_AREA, 0, block);
}

static bool compare_block(grid_difference *d, arena *a, const layer_kind *kind, size_t profile,
                          floor_block next, int64_t *budget) {
    nav_rect block = nav_floor_area(d->to, next.floor, next.area);
    bool had_profile = d->from && profile < profile_count(d->from);
    *budget -= COMPARING_COST;
    if (had_profile && nav_grids_store_alike(d->from, d->to, kind->layer, profile, block))
        return true;
    if (!d->from && kind->layer == NAV_LAYER_AREA && !has_areas(d->to, block)) return true;
    *budget -= READING_COST;
    if (had_profile)
        nav_grid_read_cells(d->from, kind->layer, profile, block, d->old_values);
    else
        fill_with_open_ground(kind, area_cells(block), d->old_values);
    nav_grid_read_cells(d->to, kind->layer, profile, block, d->new_values);
    if (memcmp(d->old_values, d->new_values, area_cells(block) * kind->value_size) == 0)
        return true;
    // Only a patch keeps the areas, and only a patch takes a floor.
    bool has_floors = nav_grid_floor_count(d->to) > 1;
    bool needs_patch =
        kind->layer == NAV_LAYER_TERRAIN && (has_floors || (!profile && has_areas(d->to, block)));
    Navd__V1__EditOp *op =
        (needs_patch ? describe_costs : kind->describe)(a, next.area, d->new_values);
    if (op && has_floors) SET_OPTIONAL(op->patch, floor, (uint32_t)next.floor);
    return overwrite(d, describe_op_profiles(a, d->to, UINT32_C(1) << profile, op));
}

static int32_t block_side(int32_t cells_left) {
    return cells_left < BLOCK ? cells_left : BLOCK;
}

// Returns the next block of the current layer, and moves on to the next layer after its last.
static floor_block take_block(grid_difference *d) {
    int32_t floor = d->floor;
    nav_rect area = grid_area(d->to);
    nav_cell at = d->next_block;
    d->next_block = at.col + BLOCK < area.cols ? (nav_cell){at.col + BLOCK, at.row}
                                               : (nav_cell){0, at.row + BLOCK};
    if (d->next_block.row >= area.rows) {
        d->next_block = (nav_cell){0};
        d->floor = (floor + 1) % nav_grid_floor_count(d->to);
        d->layer += !d->floor;
    }
    return (floor_block){floor,
                         {area.col + at.col, area.row + at.row, block_side(area.cols - at.col),
                          block_side(area.rows - at.row)}};
}

static bool compare_next_block(grid_difference *d, arena *a, int64_t *budget) {
    if (d->layer >= profile_layer_count(d)) {
        const layer_kind *kind = &grid_layers[d->layer - profile_layer_count(d)];
        return compare_block(d, a, kind, 0, take_block(d), budget);
    }
    size_t profile = d->layer / COUNT_OF(profile_layers);
    const layer_kind *kind = &profile_layers[d->layer % COUNT_OF(profile_layers)];
    bool starts_profile =
        kind == profile_layers && !d->floor && !d->next_block.col && !d->next_block.row;
    if (starts_profile && profile >= profile_count(d->from) &&
        !overwrite(d, describe_profile(a, d->to, profile)))
        return false;
    return compare_block(d, a, kind, profile, take_block(d), budget);
}

// Objects: the things that a grid holds by id

typedef struct object {
    const char *id;
    Navd__V1__EditOp *put; // NULL if memory ran out
    bool is_in_both, is_unchanged;
} object;

typedef struct object_list {
    object *items; // NULL if memory ran out
    size_t count;
} object_list;

typedef struct object_kind {
    object_list (*list)(arena *, const nav_grid *);
    Navd__V1__EditOp *(*describe_removal)(arena *, const char *id);
} object_kind;

static object_list list_obstacles(arena *a, const nav_grid *grid) {
    size_t count = nav_grid_statistics(grid).obstacles;
    nav_obstacle *obstacles = arena_array(a, count, sizeof *obstacles);
    uint32_t *profiles = arena_array(a, count, sizeof *profiles);
    object *items = obstacles && profiles ? arena_array(a, count, sizeof *items) : NULL;
    if (items) nav_grid_obstacles(grid, obstacles, profiles);
    for (size_t i = 0; items && i < count; i++) {
        items[i] = (object){
            obstacles[i].id,
            .put = describe_op_profiles(a, grid, profiles[i], describe_obstacle(a, &obstacles[i]))};
        if (!items[i].put) items = NULL;
    }
    return (object_list){items, count};
}

static object_list list_targets(arena *a, const nav_grid *grid) {
    size_t count = nav_grid_statistics(grid).targets;
    nav_target *targets = arena_array(a, count, sizeof *targets);
    object *items = targets ? arena_array(a, count, sizeof *items) : NULL;
    if (items) nav_grid_targets(grid, targets);
    for (size_t i = 0; items && i < count; i++) {
        items[i] = (object){targets[i].id, .put = describe_target(a, &targets[i])};
        if (!items[i].put) items = NULL;
    }
    return (object_list){items, count};
}

static object_list list_links(arena *a, const nav_grid *grid) {
    size_t count = nav_grid_statistics(grid).links;
    nav_link *links = arena_array(a, count, sizeof *links);
    uint32_t *profiles = arena_array(a, count, sizeof *profiles);
    object *items = links && profiles ? arena_array(a, count, sizeof *items) : NULL;
    if (items) nav_grid_links(grid, links, profiles);
    for (size_t i = 0; items && i < count; i++) {
        items[i] = (object){links[i].id, .put = describe_op_profiles(a, grid, profiles[i],
                                                                     describe_link(a, &links[i]))};
        if (!items[i].put) items = NULL;
    }
    return (object_list){items, count};
}

static object_list list_following_profiles(arena *a, const nav_grid *grid) {
    size_t count = nav_grid_statistics(grid).following_profiles;
    nav_following_profile *profiles = arena_array(a, count, sizeof *profiles);
    object *items = profiles ? arena_array(a, count, sizeof *items) : NULL;
    if (items) nav_grid_following_profiles(grid, profiles);
    for (size_t i = 0; items && i < count; i++) {
        items[i] = (object){profiles[i].id, .put = describe_following_profile(a, &profiles[i])};
        if (!items[i].put) items = NULL;
    }
    return (object_list){items, count};
}

static Navd__V1__EditOp *remove_profile(arena *a, const char *id) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->remove_profile = CREATE(a, edit_op__remove_profile))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_REMOVE_PROFILE;
    op->remove_profile->id = (char *)id;
    return op;
}

static Navd__V1__EditOp *remove_obstacle(arena *a, const char *id) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->remove_obstacle = CREATE(a, edit_op__remove_obstacle))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_REMOVE_OBSTACLE;
    op->remove_obstacle->id = (char *)id;
    return op;
}

static Navd__V1__EditOp *remove_target(arena *a, const char *id) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->remove_target = CREATE(a, edit_op__remove_target))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_REMOVE_TARGET;
    op->remove_target->id = (char *)id;
    return op;
}

static Navd__V1__EditOp *remove_link(arena *a, const char *id) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->remove_link = CREATE(a, edit_op__remove_link))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_REMOVE_LINK;
    op->remove_link->id = (char *)id;
    return op;
}

static const object_kind object_kinds[] = {
    {list_obstacles, remove_obstacle},
    {list_targets, remove_target},
    {list_links, remove_link},
};

// These come before the layers, since a profile with a map may have taken the name of one.
static const object_kind following_profiles = {list_following_profiles, remove_profile};

static size_t object_count(const nav_grid *grid) {
    if (!grid) return 0;
    nav_grid_stats stats = nav_grid_statistics(grid);
    return stats.obstacles + stats.targets + stats.links + stats.following_profiles;
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const object *)a)->id, ((const object *)b)->id);
}

// Marks the new objects that need no op, and removes the old ones that have gone.
static bool compare_with_old(grid_difference *d, arena *a, const object_kind *kind,
                             object_list new) {
    object_list old = kind->list(a, d->from);
    if (!old.items) return false;
    qsort(old.items, old.count, sizeof(object), compare_ids);
    for (object *each = new.items; each < new.items + new.count; each++) {
        object *was = bsearch(each, old.items, old.count, sizeof(object), compare_ids);
        if (!was) continue;
        was->is_in_both = true;
        each->is_unchanged = messages_equal(&was->put->base, &each->put->base);
    }
    for (const object *each = old.items; each < old.items + old.count; each++)
        if (!each->is_in_both && !overwrite(d, kind->describe_removal(a, each->id))) return false;
    return true;
}

static bool compare_objects(grid_difference *d, arena *a, const object_kind *kind) {
    object_list new = kind->list(a, d->to);
    if (!new.items || (d->from && !compare_with_old(d, a, kind, new))) return false;
    for (const object *each = new.items; each < new.items + new.count; each++)
        if (!each->is_unchanged) add_op(d, each->put, &d->added_bytes);
    return true;
}

// The whole

static bool begin(grid_difference *d, arena *a) {
    enum { WINDOW_AND_RULES = 2 };
    nav_rect area = grid_area(d->to);
    size_t blocks = (size_t)(area.cols / BLOCK + 1) * (size_t)(area.rows / BLOCK + 1) *
                    (size_t)nav_grid_floor_count(d->to);
    size_t most_ops = WINDOW_AND_RULES + profile_count(d->to) + blocks * layer_count(d) +
                      object_count(d->from) + object_count(d->to);
    size_t cells = area_cells(area) < BLOCK_CELLS ? area_cells(area) : BLOCK_CELLS;
    d->ops = arena_array(a, most_ops, sizeof *d->ops);
    d->old_values = arena_array(a, cells, sizeof(float));
    d->new_values = arena_array(a, cells, sizeof(float));
    return d->ops && d->old_values && d->new_values &&
           (!d->from || compare_window_and_rules(d, a)) &&
           compare_objects(d, a, &following_profiles);
}

bool grid_difference_step(grid_difference *d, arena *a, int64_t budget, failure *error) {
    bool ok = d->ops || begin(d, a);
    while (ok && d->layer < layer_count(d)) {
        if (budget <= 0) return false;
        ok = compare_next_block(d, a, &budget);
    }
    for (size_t i = 0; ok && i < COUNT_OF(object_kinds); i++)
        ok = compare_objects(d, a, &object_kinds[i]);
    if (!ok) fail_memory(error);
    return true;
}
