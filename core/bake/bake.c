// Baking builds a flow field on the terrain for each landmark. A field has one goal in every
// region, so one landmark serves them all. A first field, from anywhere, gives the scale of the
// distances, and each landmark then lies as far as it can from those before it.
#include "nav/bake.h"

#include "analysis/regions.h"
#include "bake/dead_ends.h"
#include "bake/deep.h"
#include "draft/draft.h"
#include "field/field.h"

// A region that has landmarks, and how far its farthest cell is from those so far.
typedef struct {
    uint32_t region; // 0 for an empty slot
    uint32_t number;
    int32_t distance;
} region_entry;

typedef struct bake_task bake_task;
typedef nav_result stage(nav_search *search, bake_task *task);

struct bake_task {
    stage *next, *after_field;
    size_t done;                      // of what the current stage goes through
    int landmark;                     // that the field leads to; -1 for the first
    nav_bake_def def;                 // its peers are in `known`
    ARRAY(const bake_handle *) known; // retained; the last is being compared
    const bake_handle *bake;          // retained; the best so far
    grid_draft terrain;
    nav_search *builder; // of the fields
    nav_field *field;
    landmark_table *table;
    bool is_borrowed;      // the bake is of other terrain
    ARRAY(nav_cell) tiles; // an open cell of each that has one
    region_entry *regions; // hashed by region
    size_t region_slots, region_count;
    nav_goal *goals; // one for each region, by its `number`
    dead_end_finder dead_ends;
    nav_grid *deep_terrain;
    deep_bake deep;
    nav_grid *baked;
};

static region_entry *region_entry_at(nav_search *search, const bake_task *task, nav_cell cell) {
    uint32_t region = nav_region_at(search_view(search), cell);
    size_t slot = mix_bits(region) % task->region_slots;
    while (task->regions[slot].region && task->regions[slot].region != region)
        slot = (slot + 1) % task->region_slots;
    return &task->regions[slot];
}

// Until all are known, a tile's share of the table holds a plane for each landmark.
static uint16_t *plane_of(const bake_task *task, nav_cell cell, int landmark) {
    return (uint16_t *)(void *)landmark_distances_at(task->table, tile_start(cell)) +
           landmark * TILE_CELLS;
}

// `unreached` is for the cells that have no way to a goal.
static void read_plane(const bake_task *task, nav_cell cell, uint16_t unreached,
                       uint16_t plane[TILE_CELLS]) {
    const sweep_kernel *kernel = task->field->lanes;
    const void *lanes = nav_field_find_tile(task->field, cell);
    if (!lanes) lanes = kernel->unreached_tile;
    const uint32_t *narrow = lanes, none = (uint32_t)kernel->unreached;
    int shift = task->table->shift;
    if (kernel->lane_size == sizeof *narrow) {
        for (int i = 0; i < TILE_CELLS; i++)
            plane[i] =
                (uint16_t)(narrow[i] == none ? unreached
                                             : MIN(narrow[i] >> shift, (uint32_t)UINT16_MAX));
        return;
    }
    for (int i = 0; i < TILE_CELLS; i++) {
        uint64_t distance = lane_at(kernel, lanes, i);
        plane[i] = (uint16_t)(distance == kernel->unreached
                                  ? unreached
                                  : MIN(distance >> shift, (uint64_t)UINT16_MAX));
    }
}

static uint16_t greatest_of(const uint16_t plane[TILE_CELLS]) {
    uint16_t most = 0;
    for (int i = 0; i < TILE_CELLS; i++) most = (uint16_t)MAX(most, plane[i]);
    return most;
}

static nav_result go_on(bake_task *task, stage *next) {
    task->done = 0;
    task->next = next;
    return NAV_OK;
}

static nav_result build_field(nav_search *search, bake_task *task) {
    int64_t before = nav_search_spent(task->builder);
    nav_result result = nav_search_step(task->builder, search->deadline - search->spent);
    spend(search, nav_search_spent(task->builder) - before);
    TRY(result);
    task->field = nav_field_result(task->builder);
    return go_on(task, task->after_field);
}

static nav_result begin_field(nav_search *search, bake_task *task, stage *then) {
    release(task->field);
    task->field = NULL;
    task->after_field = then;
    task->next = build_field;
    nav_field_def def = {task->goals, task->region_count, .body.has_radius = true};
    return nav_landmark_field_begin(task->builder, search_view(search)->grid, &def);
}

static nav_result recount_followers(nav_search *search, bake_task *task) {
    TRY(nav_recount_followers(search, task->baked, &task->done));
    return go_on(task, NULL);
}

// Obstacles may be cheaper than the terrain under them, and borrowed terrain may differ anywhere.
static nav_result count_cheaper_cells(nav_search *search, bake_task *task) {
    profile_map *map = &task->baked->default_map;
    while (task->done < box_area(map->chunks)) {
        nav_cell chunk_pos = box_cell(map->chunks, task->done++);
        const map_chunk *own = map_chunk_at(map, chunk_pos);
        bool may_differ = own->obstacles.lists || task->is_borrowed;
        if (may_differ)
            map->cheaper_cell_count += nav_count_cheaper_cells(map, own, box_of_chunk(chunk_pos));
        if (spend(search, may_differ ? 10000 : 50)) return NAV_PENDING;
    }
    return go_on(task, recount_followers);
}

static nav_result attach_bake(nav_search *search, bake_task *task) {
    if (!(task->baked = nav_grid_copy(search_grid(search)))) return NAV_NO_MEMORY;
    profile_map *map = &task->baked->default_map;
    nav_map_set_bake(map, task->bake);
    map->has_cheaper_link = task->is_borrowed && nav_has_cheaper_link(map);
    return go_on(task, count_cheaper_cells);
}

static void take_bake(bake_task *task, const bake_handle *bake) {
    retain(bake);
    release(task->bake);
    task->bake = bake;
}

static nav_result label_terrain(nav_search *search, bake_task *task) {
    TRY(nav_deep_step(search, &task->deep));
    take_bake(task, &task->deep.labels->handle);
    return go_on(task, attach_bake);
}

// The bake's own terrain stays without caches, so the view opens a copy.
static nav_result deepen(nav_search *search, bake_task *task) {
    if (task->def.level != NAV_BAKE_DEEP || task->bake->quick) return go_on(task, attach_bake);
    if (!(task->deep_terrain = nav_grid_without_caches(task->bake->terrain))) return NAV_NO_MEMORY;
    grid_body point = nav_body_create(task->deep_terrain, 0, 0);
    nav_view_open(search_view(search), task->deep_terrain, &point);
    TRY(nav_deep_begin(search, &task->deep, task->bake, &task->def));
    return go_on(task, label_terrain);
}

static nav_result finish_table(nav_search *search, bake_task *task) {
    (void)search;
    take_bake(task, &task->table->handle);
    return go_on(task, deepen);
}

static nav_result fill_borders(nav_search *search, bake_task *task) {
    while (task->done < task->tiles.count) {
        nav_table_fill_border(task->table, task->tiles.items[task->done++]);
        if (spend(search, 1500)) return NAV_PENDING;
    }
    return go_on(task, finish_table);
}

static nav_result interleave_planes(nav_search *search, bake_task *task) {
    while (task->done < task->tiles.count) {
        uint16_t planes[LANDMARKS][TILE_CELLS];
        void *share = plane_of(task, task->tiles.items[task->done++], 0);
        memcpy(planes, share, sizeof planes);
        for (int i = 0; i < TILE_CELLS; i++)
            for (int k = 0; k < LANDMARKS; k++)
                ((landmark_distances *)share)[i].to[k] = planes[k][i];
        if (spend(search, 3000)) return NAV_PENDING;
    }
    return go_on(task, fill_borders);
}

// Offers the cell of a tile that is farthest from every landmark as the next one of its region.
// The last plane holds the distance to the nearest, until its own turn comes.
static void offer_farthest(nav_search *search, bake_task *task, nav_cell cell) {
    uint16_t *nearest = plane_of(task, cell, LANDMARKS - 1), plane[TILE_CELLS];
    read_plane(task, cell, 0, plane);
    if (task->landmark > 0)
        for (int i = 0; i < TILE_CELLS; i++) plane[i] = (uint16_t)MIN(plane[i], nearest[i]);
    memcpy(nearest, plane, sizeof plane);
    uint16_t most = greatest_of(plane);
    int index = 0;
    while (plane[index] != most) index++;
    nav_cell first = tile_start(cell);
    cell = (nav_cell){first.col + index % TILE, first.row + index / TILE};
    region_entry *own = most ? region_entry_at(search, task, cell) : NULL;
    if (!own || !own->region || most <= own->distance) return;
    own->distance = most;
    task->goals[own->number].at.cell = cell;
}

static nav_result read_field(nav_search *search, bake_task *task) {
    while (task->done < task->tiles.count) {
        nav_cell cell = task->tiles.items[task->done++];
        if (task->landmark >= 0)
            read_plane(task, cell, UINT16_MAX, plane_of(task, cell, task->landmark));
        if (task->landmark < LANDMARKS - 1) offer_farthest(search, task, cell);
        if (spend(search, 600)) return NAV_PENDING;
    }
    if (++task->landmark == LANDMARKS) return go_on(task, interleave_planes);
    for (size_t i = 0; i < task->region_slots; i++) task->regions[i].distance = 0;
    return begin_field(search, task, read_field);
}

// No two cells of a region are more than twice as far apart as the farthest is from its goal.
// Where one-way moves make that untrue, the cap only weakens the bounds.
static nav_result find_scale(nav_search *search, bake_task *task) {
    while (task->done < task->tiles.count) {
        uint16_t plane[TILE_CELLS];
        read_plane(task, task->tiles.items[task->done], 0, plane);
        if (greatest_of(plane) > UINT16_MAX / 2 && task->table->shift < 31)
            task->table->shift++;
        else
            task->done++;
        if (spend(search, 200)) return NAV_PENDING;
    }
    return go_on(task, read_field);
}

// Lists each region that holds the first open cell of some tile, which leaves out only tiny ones.
static nav_result list_regions(nav_search *search, bake_task *task) {
    while (task->done < task->tiles.count && task->region_count < NAV_MAX_PLACES) {
        nav_cell cell = task->tiles.items[task->done++];
        region_entry *own = region_entry_at(search, task, cell);
        if (!own->region) {
            *own = (region_entry){nav_region_at(search_view(search), cell),
                                  (uint32_t)task->region_count, 0};
            task->goals[task->region_count++] = (nav_goal){.at = {.is_cell = true, .cell = cell}};
        }
        if (spend(search, 100)) return NAV_PENDING;
    }
    task->landmark = -1;
    return begin_field(search, task, find_scale);
}

static nav_result find_dead_ends(nav_search *search, bake_task *task) {
    if (task->table->dead_ends)
        TRY(nav_dead_ends_step(search, &task->dead_ends, task->table, task->tiles.items,
                               task->tiles.count));
    return go_on(task, list_regions);
}

// A tiny region that the search for dead ends never enters has none.
static void list_tile(nav_search *search, bake_task *task, nav_cell tile) {
    if (task->table->dead_ends)
        memset(dead_end_at(task->table, (nav_cell){tile.col * TILE, tile.row * TILE}), 0xff,
               TILE_CELLS * sizeof(dead_end));
    for (int index = 0; index < TILE_CELLS; index++) {
        nav_cell cell = {tile.col * TILE + index % TILE, tile.row * TILE + index / TILE};
        if (!view_stands(search_view(search), cell)) continue;
        ARRAY_PUSH(&search->scratch, &task->tiles, cell);
        return;
    }
}

static nav_result list_tiles(nav_search *search, bake_task *task) {
    TRY(nav_regions_step(search));
    const landmark_table *table = task->table;
    while (task->done < box_area(table->tiles)) {
        if (table->numbers[task->done] != NO_TILE)
            list_tile(search, task, box_cell(table->tiles, task->done));
        task->done++;
        if (spend(search, 100)) return NAV_PENDING;
    }
    task->region_slots = 2 * task->tiles.count + 1;
    task->regions = arena_take_zeroed(&search->scratch, task->region_slots * sizeof(region_entry));
    task->goals = arena_take(&search->scratch,
                             MIN(task->tiles.count, (size_t)NAV_MAX_PLACES) * sizeof(nav_goal));
    return go_on(task, task->tiles.count ? find_dead_ends : finish_table);
}

static nav_result remove_obstacles(nav_search *search, bake_task *task) {
    TRY(nav_draft_step(search, &task->terrain));
    nav_grid *terrain = task->terrain.grid;
    nav_map_set_bake(&terrain->default_map, NULL);
    grid_body point = nav_body_create(terrain, 0, 0);
    nav_view_open(search_view(search), terrain, &point);
    task->table = nav_table_create(terrain);
    task->builder = nav_search_create(search->memory, search->simd);
    return task->table && task->builder ? go_on(task, list_tiles) : NAV_NO_MEMORY;
}

// Takes what is wanted of a bake of the same terrain. Returns whether there is no need to look on.
static bool share_bake(bake_task *task, const nav_grid *grid, const bake_handle *bake) {
    bool stays = task->def.level == NAV_BAKE_DEFAULT && bake == grid->default_map.bake;
    take_bake(task,
              stays || task->def.level == NAV_BAKE_DEEP ? bake : &landmark_table_of(bake)->handle);
    return task->def.level != NAV_BAKE_DEEP || bake->quick;
}

static nav_result look_for_table(nav_search *search, bake_task *task) {
    static const nav_op clear = {.kind = NAV_OP_CLEAR_OBSTACLES};
    const nav_grid *grid = search_grid(search);
    while (task->known.count) {
        const bake_handle *bake = task->known.items[task->known.count - 1];
        bool is_same = task->done == box_area(grid->default_map.chunks);
        if (is_same && share_bake(task, grid, bake)) break;
        bool fits = !is_same && (task->done || nav_bake_fits_rules(bake, grid)) &&
                    nav_bake_fits_chunk(bake, grid, box_cell(grid->default_map.chunks, task->done));
        task->done = fits ? task->done + 1 : 0;
        if (!fits) release(task->known.items[--task->known.count]);
        if (spend(search, 3000)) return NAV_PENDING;
    }
    if (task->bake) return go_on(task, deepen);
    TRY(nav_draft_begin(search, &task->terrain, grid, &clear, 1));
    nav_followers_clear(&task->terrain.grid->followers);
    return go_on(task, remove_obstacles);
}

static nav_result step(nav_search *search, void *state) {
    bake_task *task = state;
    while (task->next && !search->out_of_memory) TRY(task->next(search, task));
    return NAV_OK;
}

static void clean_up(void *state) {
    bake_task *task = state;
    nav_search_destroy(task->builder);
    while (task->known.count) release(task->known.items[--task->known.count]);
    release(task->field);
    release(task->table);
    release(task->bake);
    nav_deep_clean_up(&task->deep);
    release(task->deep_terrain);
    release(task->baked);
    nav_draft_close(&task->terrain);
}

static const task_kind kind = {step, clean_up, sizeof(bake_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_bake_def *def) {
    bake_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_refuse_floors(search, grid, "bake"));
    TRY(nav_require_squares(search, &grid->def, def->level ? "bakeLevel" : "bake"));
    TRY(nav_check_range(search, "bakeLevel", def->level, 0, NAV_BAKE_DEEP));
    task->def = *def;
    for (size_t i = 0; i <= def->peer_count; i++) {
        const bake_handle *bake = (i < def->peer_count ? def->peers[i] : grid)->default_map.bake;
        if (bake && ARRAY_PUSH(&search->scratch, &task->known, bake)) retain(bake);
    }
    return go_on(task, look_for_table);
}

nav_result nav_bake_begin(nav_search *search, const nav_grid *grid, const nav_grid *const *peers,
                          size_t peer_count) {
    nav_bake_def def = {.peers = peers, .peer_count = peer_count};
    return nav_bake_level_begin(search, grid, &def);
}

nav_result nav_bake_level_begin(nav_search *search, const nav_grid *grid, const nav_bake_def *def) {
    return nav_task_begun(search, begin(search, grid, def));
}

static nav_result begin_sharing(nav_search *search, const nav_grid *grid, const nav_grid *baked) {
    bake_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_refuse_floors(search, grid, "bake"));
    TRY(nav_require_squares(search, &grid->def, "bake"));
    if (!baked->default_map.bake) return nav_fail(search, NAV_INVALID, "baked: has no bake");
    if (grid->def.cols != baked->def.cols || grid->def.rows != baked->def.rows ||
        grid->default_map.has_relief != baked->default_map.has_relief ||
        grid->default_map.climb_cost != baked->default_map.climb_cost)
        return nav_fail(search, NAV_INVALID, "baked: has another size or slope penalty");
    take_bake(task, baked->default_map.bake);
    task->is_borrowed = true;
    return go_on(task, attach_bake);
}

nav_result nav_bake_share_begin(nav_search *search, const nav_grid *grid, const nav_grid *baked) {
    return nav_task_begun(search, begin_sharing(search, grid, baked));
}

nav_grid *nav_bake_result(nav_search *search) {
    return retain(((bake_task *)nav_task_finished(search, &kind))->baked);
}
