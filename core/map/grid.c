#include "map/grid.h"

#include "base/account.h"

nav_grid_def nav_grid_defaults(void) {
    return (nav_grid_def){
        .cell_size = 1,
        .revision = 1,
        .relief = {.max_step = INFINITY, .max_slope = NAV_MAX_SLOPE, .min_height = -INFINITY}};
}

static void destroy_grid(void *object) {
    nav_grid *grid = object;
    for (int i = 0; i < grid->profile_count; i++) nav_map_destroy(grid_map(grid, i));
    nav_free(grid->other_maps);
    nav_followers_clear(&grid->followers);
    registry_clear(&grid->links);
    registry_clear(&grid->obstacles);
    registry_clear(&grid->targets);
    nav_free(grid);
}

static nav_grid *create_in(nav_memory *memory, const nav_grid_def *def) {
    nav_grid *grid = nav_alloc_zeroed(memory, 1, sizeof *grid);
    if (!grid) return NULL;
    counted_init(&grid->head, destroy_grid);
    grid->memory = memory;
    grid->def = *def;
    grid->frame = frame_of(def);
    if (def->layout)
        grid->def.line_spacing =
            nav_shifts_cols(def->layout) ? grid->frame.unit.x : grid->frame.unit.y;
    grid->profile_count = 1;
    grid->default_map = nav_map_create(def);
    grid->default_map.has_relief = def->relief.enabled;
    if (def->relief.enabled)
        grid->default_map.climb_cost = def->relief.slope_penalty / def->cell_size;
    return grid;
}

nav_grid *nav_grid_create_empty(nav_memory *memory, const nav_grid_def *def) {
    nav_memory *account = nav_account_open(memory);
    nav_grid *grid = account ? create_in(account, def) : NULL;
    nav_account_close(account);
    return grid;
}

static bool copy_maps(nav_grid *grid, const nav_grid *source) {
    size_t other_maps = (size_t)source->profile_count - 1;
    if (other_maps &&
        !(grid->other_maps = nav_alloc(grid->memory, other_maps * sizeof(profile_map))))
        return false;
    for (int i = 0; i < source->profile_count; i++) {
        if (!nav_map_copy(grid->memory, grid_map(grid, i), grid_map(source, i))) return false;

        grid->profile_count = i + 1;
    }
    return true;
}

// Takes over `grid`, which is empty, or NULL.
static nav_grid *share_contents(nav_grid *grid, const nav_grid *source) {
    if (!grid || !copy_maps(grid, source) ||
        !nav_followers_copy(grid->memory, &grid->followers, &source->followers)) {
        release(grid);
        return NULL;
    }
    grid->edit_number = source->edit_number;
    grid->first_edit = source->first_edit;
    grid->obstacles = registry_copy(&source->obstacles);
    grid->targets = registry_copy(&source->targets);
    grid->links = registry_copy(&source->links);
    return grid;
}

nav_grid *nav_grid_copy(const nav_grid *source) {
    return share_contents(create_in(source->memory, &source->def), source);
}

static nav_grid *start_history(nav_grid *clone, uint64_t revision, uint64_t epoch) {
    if (!clone) return NULL;
    clone->def.revision = revision;
    clone->def.epoch = epoch;
    // Earlier revisions of this history are unknown.
    clone->first_edit = clone->edit_number;
    for (int i = 0; i < clone->profile_count; i++)
        grid_map(clone, i)->last_cheaper_edit = clone->edit_number;
    return clone;
}

nav_grid *nav_grid_clone(const nav_grid *grid, uint64_t revision, uint64_t epoch) {
    nav_grid *clone = share_contents(nav_grid_create_empty(grid->memory, &grid->def), grid);
    return start_history(clone, revision, epoch);
}

nav_grid *nav_grid_renumber(const nav_grid *grid, uint64_t revision, uint64_t epoch) {
    return start_history(nav_grid_copy(grid), revision, epoch);
}

size_t nav_grid_owned_bytes(const nav_grid *grid) {
    return nav_memory_used(grid->memory);
}

nav_grid *nav_grid_retain(const nav_grid *grid) {
    return retain(grid);
}

void nav_grid_release(const nav_grid *grid) {
    release(grid);
}

const nav_grid_def *nav_grid_definition(const nav_grid *grid) {
    return &grid->def;
}

nav_grid_stats nav_grid_statistics(const nav_grid *grid) {
    const cell_stats *stats = &grid->default_map.stats;
    size_t bytes = sizeof *grid;
    for (int i = 0; i < grid->profile_count; i++) bytes += grid_map(grid, i)->stats.bytes;
    for (int i = 0; i < follower_count(&grid->followers); i++)
        bytes += grid_follower(grid, i)->bytes;
    if (grid->default_map.bake) bytes += grid->default_map.bake->bytes;
    if (grid_floors(grid)) bytes += grid_floors(grid)->bytes;
    return (nav_grid_stats){
        .walkable = stats->walkable - nav_open_copies(grid),
        .bytes = bytes,
        .links = grid->links.count,
        .profiles = (size_t)grid->profile_count,
        .obstacles = grid->obstacles.count,
        .targets = grid->targets.count,
        .min_cost = stats->walkable ? stats->min_cost : 0,
        .max_cost = stats->max_cost,
        .following_profiles = (size_t)follower_count(&grid->followers),
    };
}

float nav_grid_profile_cost(const nav_grid *grid, const char *profile, nav_cell cell) {
    int index = nav_find_profile(grid, profile);
    if (index < 0) return 0;
    if (grid_floors(grid)) cell = cell_holding(nav_point_on_floor(grid, centre_of(cell), NAN));
    return cells_cost(map_chunk_at(grid_map(grid, index), chunk_of(cell))->cells, cell.col,
                      cell.row);
}

float nav_grid_cost(const nav_grid *grid, nav_cell cell) {
    return nav_grid_profile_cost(grid, NULL, cell);
}

nav_cell nav_grid_cell_at(const nav_grid *grid, nav_point point) {
    return map_cell_at(&grid->default_map, from_world(grid, point));
}

nav_point nav_grid_centre(const nav_grid *grid, nav_cell cell) {
    return to_world(grid, map_centre(&grid->default_map, cell));
}

float nav_grid_height(const nav_grid *grid, nav_point point) {
    return grid_height(grid, cell_holding(nav_point_on_floor(grid, from_world(grid, point), NAN)));
}

typedef struct {
    void *items;
    uint32_t *profiles;
    size_t count;
} listing;

static void list_obstacle(void *context, const void *entry) {
    listing *all = context;
    const obstacle *item = entry;
    if (all->profiles) all->profiles[all->count] = item->profiles;
    ((nav_obstacle *)all->items)[all->count++] =
        (nav_obstacle){item->record.id, item->shape, item->cost, item->area};
}

void nav_grid_obstacles(const nav_grid *grid, nav_obstacle *obstacles, uint32_t *profiles) {
    nav_registry_each(&grid->obstacles, list_obstacle, &(listing){obstacles, profiles, 0});
}

static void list_link(void *context, const void *entry) {
    listing *all = context;
    const link_record *item = entry;
    if (all->profiles) all->profiles[all->count] = item->profiles;
    ((nav_link *)all->items)[all->count++] = item->link;
}

void nav_grid_links(const nav_grid *grid, nav_link *links, uint32_t *profiles) {
    nav_registry_each(&grid->links, list_link, &(listing){links, profiles, 0});
}

static void list_target(void *context, const void *entry) {
    nav_target **next = context;
    *(*next)++ = ((const target_record *)entry)->target;
}

void nav_grid_targets(const nav_grid *grid, nav_target *targets) {
    nav_registry_each(&grid->targets, list_target, &targets);
}
