// navd beside Recast and Detour: `navd-levels [FILE.obj...]`, and then a generated building.
#include "bench.h"
#include "levels.h"

enum { PATHS = 100, EDITS = 30 };

typedef struct {
    float from[3], to[3];
    double length; // Detour's
} trip;

static nav_grid *import(const level_mesh *level) {
    nav_mesh mesh = {level->vertices, 3 * level->triangles, NULL, level->triangles};
    nav_point high;
    nav_grid_def def = nav_grid_defaults();
    nav_mesh_bounds(&mesh, &def.origin, &high);
    def.cols = ceil((high.x - def.origin.x) / CELL_SIZE);
    def.rows = ceil((high.y - def.origin.y) / CELL_SIZE);
    def.cell_size = CELL_SIZE;
    def.radius = AGENT_RADIUS;
    def.relief.enabled = true;
    def.relief.max_step = MAX_STEP;
    run(nav_solid_begin(search, &mesh, nav_mesh_defaults(), AGENT_HEIGHT, &def));
    nav_floors floors = *nav_solid_result(search);
    size_t size = floors.block_count * sizeof(nav_floor_block);
    void *blocks = malloc(size);
    REQUIRE(blocks);
    floors.blocks = memcpy(blocks, floors.blocks, size);
    run(nav_floors_begin(search, &def, &floors));
    free(blocks);
    return nav_grid_result(search);
}

static nav_place place_at(const float at[3]) {
    return nav_place_at_height(nav_place_point(at[0], at[2]), at[1]);
}

// -1 if there is no path.
static double path_length(const nav_grid *grid, const trip *way) {
    nav_place to = place_at(way->to);
    nav_path_query options = nav_path_defaults();
    options.from = place_at(way->from);
    options.to = &to;
    options.to_count = 1;
    options.smooth = true;
    options.snap = 2 * CELL_SIZE;
    run(nav_path_begin(search, grid, &options));
    return nav_path_result(search)->status == NAV_PATH_FOUND ? nav_path_result(search)->length : -1;
}

// Whether Detour's last path comes nearer to a wall than the agent's radius, by over half a cell.
static bool touches_wall(const nav_grid *grid, const recast_level *peer) {
    int count;
    const float *corners = recast_last_path(peer, &count);
    nav_point points[count];
    float heights[count];
    for (int i = 0; i < count; i++, corners += 3) {
        points[i] = (nav_point){corners[0], corners[2]};
        heights[i] = corners[1];
    }
    nav_body slimmer = {.has_radius = true, .radius = AGENT_RADIUS - CELL_SIZE / 2};
    run(nav_check_begin(search, grid,
                        &(nav_check_query){points, count, slimmer, .heights = heights}));
    return nav_check_result(search)->state == NAV_CHECK_BLOCKED;
}

// Each obstacle stands near the start of the next path, so that the search meets what it changed.
static double time_edits(const nav_grid *level, const trip *trips) {
    nav_grid *grid = nav_grid_retain(level);
    double time = TIME(for (const trip *way = trips; way < trips + EDITS; way++) {
        nav_shape crate = {NAV_SHAPE_CIRCLE, .circle = {way->from[0] + 1.5, way->from[2], 0.5},
                           true, way->from[1] - 1, way->from[1] + 1};
        apply(&grid, (nav_edit){&(nav_op){NAV_OP_PUT_OBSTACLE, .obstacle = {"crate", crate}}, 1});
        path_length(grid, way);
    });
    nav_grid_release(grid);
    return time / EDITS;
}

static void compare_paths(const level_mesh *mesh, const nav_grid *grid, recast_level *peer) {
    trip trips[PATHS];
    double ratios = 0;
    int found = 0, too_close = 0;
    for (trip *way = trips; way < trips + PATHS; way++) {
        do {
            recast_random_point(peer, way->from);
            recast_random_point(peer, way->to);
        } while ((way->length = recast_path(peer, way->from, way->to)) < 1);
        too_close += touches_wall(grid, peer);
        double length = path_length(grid, way);
        found += length >= 0;
        ratios += length >= 0 ? length / way->length : 0;
    }
    double own = BEST_TIME(for (int i = 0; i < PATHS; i++) path_length(grid, &trips[i])) / PATHS;
    double theirs =
        BEST_TIME(for (int i = 0; i < PATHS; i++) recast_path(peer, trips[i].from, trips[i].to)) /
        PATHS;
    double edit = time_edits(grid, trips);
    double tile =
        TIME(for (int i = 0; i < EDITS; i++) recast_rebuild_tile(mesh, trips[i].from)) / EDITS;
    printf("  %d of %d paths found; a path %.1f us, Detour's %.1f; an obstacle and a path %.0f us, "
           "a tile %.0f\n",
           found, PATHS, own, theirs, edit, tile);
    printf("  length %.4f of Detour's; %d of its paths cut into the radius by over half a cell\n",
           ratios / found, too_close);
    report_at_most("length over Detour's", ratios / found, 1);
    report_at_most("a smoothed path over Detour's", own / theirs, 3);
    report_at_most("an obstacle and a path over a tile", edit / tile, 1);
}

static void compare(const char *name, level_mesh mesh) {
    if (mesh.triangles) {
        nav_grid *grid = NULL;
        recast_level *peer = NULL;
        // The first run also pays for memory that is new to the process.
        double own[PASSES], theirs[PASSES], least_own = INFINITY, least_theirs = INFINITY;
        for (int pass = 0; pass < PASSES; pass++) {
            if (pass) nav_grid_release(grid);
            if (pass) recast_destroy(peer);
            least_own = fmin(least_own, own[pass] = TIME(grid = import(&mesh)));
            least_theirs = fmin(least_theirs, theirs[pass] = TIME(peer = recast_build(&mesh)));
        }
        printf("%s: %d floors, %.1f MB; import %.1f ms, Recast's %.1f; at first %.1f and %.1f\n",
               name, nav_grid_floor_count(grid), nav_grid_statistics(grid).bytes / 1e6,
               least_own / 1000, least_theirs / 1000, own[0] / 1000, theirs[0] / 1000);
        report_at_most("import over Recast's build", least_own / least_theirs, 1);
        compare_paths(&mesh, grid, peer);
        recast_destroy(peer);
        nav_grid_release(grid);
    } else {
        printf("%s: skipped, since it has no triangles or is not there\n", name);
    }
    free(mesh.vertices);
}

int main(int count, char **arguments) {
    start_bench(NAV_SIMD_AUTO);
    for (int i = 1; i < count; i++) compare(arguments[i], read_obj(arguments[i]));
    compare("a building of 8 storeys", generate_building(8));
    return 0;
}
