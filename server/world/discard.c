// Freeing a grid or a field takes time that grows with it, so a large one is freed on a worker.
#include "world/world.h"

enum { MOST_CELLS_FREED_ON_LOOP = 512 * 512 };

typedef struct garbage {
    job job;
    const nav_grid *grid;
    const nav_field *field;
} garbage;

static void release(const garbage *g) {
    nav_field_release(g->field);
    nav_grid_release(g->grid);
}

static bool release_on_worker(job *j) {
    garbage *g = CONTAINER_OF(j, garbage, job);
    release(g);
    nav_free(g);
    return true;
}

static void discard(world *w, const nav_grid *sized_like, garbage g) {
    const nav_grid_def *def = nav_grid_definition(sized_like);
    bool is_large = def->cols * def->rows > MOST_CELLS_FREED_ON_LOOP;
    garbage *chore = is_large ? nav_alloc(w->memory, sizeof g) : NULL;
    if (!chore) {
        release(&g);
        return;
    }
    *chore = g;
    chore->job.step = release_on_worker;
    pool_submit(w->pool, &w->chores, &chore->job);
}

void world_discard_grid(world *w, const nav_grid *grid) {
    if (grid) discard(w, grid, (garbage){.grid = grid});
}

void world_discard_field(world *w, const nav_field *field) {
    if (field) discard(w, nav_field_grid(field), (garbage){.field = field});
}
