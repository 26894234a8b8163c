// Baking builds a flow field on the terrain for each landmark. A field has one goal in every
// region, so one landmark serves them all. A first field, from anywhere, gives the scale of the
// distances, and each landmark then lies as far as it can from those before it.
#include "nav/bake.h"

#include "bake/pockets.h"
#include "body/regions.h"
#include "edit/draft.h"
#include "field/field.h"

// A region that takes part, and its farthest cell so far.
typedef struct {
    uint32_t region; // 0 for an empty slot
    uint32_t number;
    int32_t distance;
} land;

typedef struct bake_task bake_task;
typedef nav_result stage(nav_search *search, bake_task *task);

struct bake_task {
    stage *next, *after_field;
    size_t done;                     // of what the current stage goes through
    int landmark;                    // that the field leads to; -1 for the first
    ARRAY(const bake_table *) known; // retained; the last is being compared
    draft terrain;
    nav_search *builder; // of the fields
    nav_field *field;
    bake_table *table;
    bool is_borrowed;      // the table is of other terrain
    ARRAY(nav_cell) tiles; // an open cell of each that has one
    land *lands;           // hashed by region
    size_t land_slots, land_count;
    nav_goal *goals; // by land
    pocket_finder pockets;
    nav_grid *baked;
};

static land *land_at(nav_search *search, const bake_task *task, nav_cell cell) {
    uint32_t region = nav_region_at(&search->view, cell);
    size_t slot = mix_bits(region) % task->land_slots;
    while (task->lands[slot].region && task->lands[slot].region != region)
        slot = (slot + 1) % task->land_slots;
    return &task->lands[slot];
}

// Until all are known, a tile's share of the table holds a plane for each landmark.
static uint16_t *plane_of(const bake_task *task, nav_cell cell, int landmark) {
    return (uint16_t *)(void *)bearings_at(task->table, tile_start(cell)) + landmark * TILE_CELLS;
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
    nav_field_def def = {task->goals, task->land_count, .body.has_radius = true};
    return nav_landmark_field_begin(task->builder, search->view.grid, &def);
}

// Obstacles may be cheaper than the terrain under them, and borrowed terrain may differ anywhere.
static nav_result count_undercuts(nav_search *search, bake_task *task) {
    surface *map = &task->baked->ground;
    while (task->done < box_area(map->chunks)) {
        nav_cell chunk = box_cell(map->chunks, task->done++);
        const site *own = site_at(map, chunk);
        bool may_differ = own->obstacles.lists || task->is_borrowed;
        if (may_differ) map->undercuts += nav_count_undercuts(map, own, box_of_chunk(chunk));
        if (spend(search, may_differ ? 10000 : 50)) return NAV_PENDING;
    }
    return go_on(task, NULL);
}

static nav_result attach_table(nav_search *search, bake_task *task) {
    if (!(task->baked = nav_grid_copy(search->grid))) return NAV_NO_MEMORY;
    surface *map = &task->baked->ground;
    nav_surface_set_bake(map, task->table);
    map->has_short_cut = task->is_borrowed && nav_has_short_cut(map);
    return go_on(task, count_undercuts);
}

static nav_result fill_rims(nav_search *search, bake_task *task) {
    while (task->done < task->tiles.count) {
        nav_table_fill_rim(task->table, task->tiles.items[task->done++]);
        if (spend(search, 1500)) return NAV_PENDING;
    }
    return go_on(task, attach_table);
}

static nav_result interleave_planes(nav_search *search, bake_task *task) {
    while (task->done < task->tiles.count) {
        uint16_t planes[LANDMARKS][TILE_CELLS];
        void *share = plane_of(task, task->tiles.items[task->done++], 0);
        memcpy(planes, share, sizeof planes);
        for (int i = 0; i < TILE_CELLS; i++)
            for (int k = 0; k < LANDMARKS; k++) ((bearings *)share)[i].to[k] = planes[k][i];
        if (spend(search, 3000)) return NAV_PENDING;
    }
    return go_on(task, fill_rims);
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
    land *own = most ? land_at(search, task, cell) : NULL;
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
    for (size_t i = 0; i < task->land_slots; i++) task->lands[i].distance = 0;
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

// Takes part with each region that holds the cell of some tile, which leaves out only specks.
static nav_result find_lands(nav_search *search, bake_task *task) {
    while (task->done < task->tiles.count && task->land_count < NAV_MAX_PLACES) {
        nav_cell cell = task->tiles.items[task->done++];
        land *own = land_at(search, task, cell);
        if (!own->region) {
            *own = (land){nav_region_at(&search->view, cell), (uint32_t)task->land_count, 0};
            task->goals[task->land_count++] = (nav_goal){.at = {.is_cell = true, .cell = cell}};
        }
        if (spend(search, 100)) return NAV_PENDING;
    }
    task->landmark = -1;
    return begin_field(search, task, find_scale);
}

static nav_result find_pockets(nav_search *search, bake_task *task) {
    if (task->table->pockets)
        TRY(nav_pockets_step(search, &task->pockets, task->table, task->tiles.items,
                             task->tiles.count));
    return go_on(task, find_lands);
}

// A speck that no walk reaches is in no pocket.
static void list_tile(nav_search *search, bake_task *task, nav_cell square) {
    if (task->table->pockets)
        memset(pocket_at(task->table, (nav_cell){square.col * TILE, square.row * TILE}), 0xff,
               TILE_CELLS * sizeof(pocket));
    for (int index = 0; index < TILE_CELLS; index++) {
        nav_cell cell = {square.col * TILE + index % TILE, square.row * TILE + index / TILE};
        if (!view_stands(&search->view, cell)) continue;
        ARRAY_PUSH(&search->scratch, &task->tiles, cell);
        return;
    }
}

static nav_result list_tiles(nav_search *search, bake_task *task) {
    TRY(nav_regions_step(search));
    const bake_table *table = task->table;
    while (task->done < box_area(table->tiles)) {
        if (table->numbers[task->done] != NO_TILE)
            list_tile(search, task, box_cell(table->tiles, task->done));
        task->done++;
        if (spend(search, 100)) return NAV_PENDING;
    }
    task->land_slots = 2 * task->tiles.count + 1;
    task->lands = arena_take_zeroed(&search->scratch, task->land_slots * sizeof(land));
    task->goals = arena_take(&search->scratch,
                             MIN(task->tiles.count, (size_t)NAV_MAX_PLACES) * sizeof(nav_goal));
    return go_on(task, task->tiles.count ? find_pockets : attach_table);
}

static nav_result lift_obstacles(nav_search *search, bake_task *task) {
    TRY(nav_draft_step(search, &task->terrain));
    nav_grid *terrain = task->terrain.grid;
    nav_surface_set_bake(&terrain->ground, NULL);
    body point = nav_body_create(terrain, 0, 0);
    nav_view_open(&search->view, terrain, &point);
    task->table = nav_table_create(terrain);
    task->builder = nav_search_create(search->memory, search->simd);
    return task->table && task->builder ? go_on(task, list_tiles) : NAV_NO_MEMORY;
}

static nav_result look_for_table(nav_search *search, bake_task *task) {
    static const nav_op clear = {.kind = NAV_OP_CLEAR_OBSTACLES};
    const nav_grid *grid = search->grid;
    while (task->known.count) {
        const bake_table *table = task->known.items[task->known.count - 1];
        if (task->done == box_area(grid->ground.chunks)) {
            task->table = retain(table);
            return go_on(task, attach_table);
        }
        bool fits = (task->done || nav_table_fits_rules(table, grid)) &&
                    nav_table_fits_chunk(table, grid, box_cell(grid->ground.chunks, task->done));
        task->done = fits ? task->done + 1 : 0;
        if (!fits) release(task->known.items[--task->known.count]);
        if (spend(search, 3000)) return NAV_PENDING;
    }
    TRY(nav_draft_begin(search, &task->terrain, grid, &clear, 1));
    return go_on(task, lift_obstacles);
}

static nav_result step(nav_search *search, void *state) {
    bake_task *task = state;
    while (task->next && !search->starved) TRY(task->next(search, task));
    return NAV_OK;
}

static void clean_up(void *state) {
    bake_task *task = state;
    nav_search_destroy(task->builder);
    while (task->known.count) release(task->known.items[--task->known.count]);
    release(task->field);
    release(task->table);
    release(task->baked);
    nav_draft_close(&task->terrain);
}

static const task_kind kind = {step, clean_up, sizeof(bake_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_grid *const *peers,
                        size_t peer_count) {
    bake_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    for (size_t i = 0; i <= peer_count; i++) {
        const bake_table *table = (i < peer_count ? peers[i] : grid)->ground.bake;
        if (table && ARRAY_PUSH(&search->scratch, &task->known, table)) retain(table);
    }
    return go_on(task, look_for_table);
}

nav_result nav_bake_begin(nav_search *search, const nav_grid *grid, const nav_grid *const *peers,
                          size_t peer_count) {
    return nav_task_begun(search, begin(search, grid, peers, peer_count));
}

static nav_result begin_sharing(nav_search *search, const nav_grid *grid, const nav_grid *baked) {
    bake_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    if (!baked->ground.bake) return nav_fail(search, NAV_INVALID, "baked: has no bake");
    if (grid->def.cols != baked->def.cols || grid->def.rows != baked->def.rows ||
        grid->ground.has_relief != baked->ground.has_relief ||
        grid->ground.climb_cost != baked->ground.climb_cost)
        return nav_fail(search, NAV_INVALID, "baked: has another size or slope penalty");
    task->table = retain(baked->ground.bake);
    task->is_borrowed = true;
    return go_on(task, attach_table);
}

nav_result nav_bake_share_begin(nav_search *search, const nav_grid *grid, const nav_grid *baked) {
    return nav_task_begun(search, begin_sharing(search, grid, baked));
}

nav_grid *nav_bake_result(nav_search *search) {
    return retain(((bake_task *)nav_task_finished(search, &kind))->baked);
}
