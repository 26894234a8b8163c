// Freeing a grid, a graph, a field, a crowd or a set of watches takes time that grows with it, so a
// large one is freed on a thread that does nothing else.
#include "world/world.h"

enum {
    MOST_CELLS_FREED_ON_LOOP = 512 * 512,
    MOST_RECORDS_IN_A_SLICE = 2048,
    MOST_WATCHES_FREED_ON_LOOP = 256,
    MOST_NODES_AND_EDGES_FREED_ON_LOOP = 4096,
    MOST_AGENTS_FREED_ON_LOOP = 4096
};

typedef struct garbage {
    job job;
    const nav_grid *grid;
    const nav_graph *graph;
    const nav_field *field;
    const nav_crowd *crowd;
    watch_set *watches;
} garbage;

static void release(const garbage *g) {
    if (g->watches) watch_set_destroy(g->watches);
    nav_crowd_release(g->crowd);
    nav_field_release(g->field);
    nav_grid_release(g->grid);
    nav_graph_release(g->graph);
}

static bool release_on_worker(job *j) {
    garbage *g = CONTAINER_OF(j, garbage, job);
    release(g);
    nav_free(g);
    return true;
}

bool grid_has_many_records(const nav_grid *grid) {
    nav_grid_stats stats = nav_grid_statistics(grid);
    return stats.obstacles + stats.targets + stats.links > MOST_RECORDS_IN_A_SLICE;
}

static bool is_large_grid(const nav_grid *grid) {
    const nav_grid_def *def = nav_grid_definition(grid);
    return def->cols * def->rows > MOST_CELLS_FREED_ON_LOOP || grid_has_many_records(grid);
}

static void discard(world *w, bool is_large, garbage g) {
    garbage *queued = is_large && !w->is_offline ? nav_alloc(w->memory, sizeof g) : NULL;
    if (!queued) {
        release(&g);
        return;
    }
    *queued = g;
    queued->job.step = release_on_worker;
    pool_submit(w->pool, &w->free_jobs, &queued->job);
}

void world_discard_grid(world *w, const nav_grid *grid) {
    if (grid) discard(w, is_large_grid(grid), (garbage){.grid = grid});
}

void world_discard_graph(world *w, const nav_graph *graph) {
    if (!graph) return;
    nav_graph_stats stats = nav_graph_statistics(graph);
    discard(w, stats.nodes + stats.edges > MOST_NODES_AND_EDGES_FREED_ON_LOOP,
            (garbage){.graph = graph});
}

void world_discard_field(world *w, const nav_field *field) {
    if (field) discard(w, is_large_grid(nav_field_grid(field)), (garbage){.field = field});
}

void world_discard_crowd(world *w, const nav_crowd *crowd) {
    if (!crowd) return;
    bool has_many_agents = nav_crowd_statistics(crowd).agents > MOST_AGENTS_FREED_ON_LOOP;
    discard(w, has_many_agents || is_large_grid(nav_crowd_grid(crowd)), (garbage){.crowd = crowd});
}

void world_discard_watches(world *w, watch_set *watches) {
    if (!watches || --watches->users) return;
    discard(w, watches->by_key.count > MOST_WATCHES_FREED_ON_LOOP, (garbage){.watches = watches});
}
