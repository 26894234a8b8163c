// ListObstacles: one page of a grid's obstacles, in order of id. A page token is the last id of the
// page before, so paging goes on correctly across edits.
#include <stdlib.h>

#include "codec/codec.h"
#include "convert/describe.h"
#include "methods/handlers.h"

enum {
    DEFAULT_PAGE_SIZE = 1000,
    MAX_PAGE_SIZE = 100000,
    MAX_SORTED_IN_A_SLICE = 1000,
    OBSTACLE_EFFORT = 64,
};

typedef struct listing {
    nav_obstacle *obstacles;
    uint32_t *profiles;         // a mask for each obstacle
    const nav_obstacle **later; // those after the page token, in order of id
    size_t later_count;
} listing;

static int compare_ids(const void *a, const void *b) {
    return strcmp((*(const nav_obstacle *const *)a)->id, (*(const nav_obstacle *const *)b)->id);
}

static bool list_after(arena *a, const nav_grid *grid, const char *token, listing *out) {
    size_t count = nav_grid_statistics(grid).obstacles;
    *out = (listing){arena_array(a, count, sizeof *out->obstacles),
                     arena_array(a, count, sizeof *out->profiles),
                     arena_array(a, count, sizeof *out->later), 0};
    if (!out->obstacles || !out->profiles || !out->later) return false;
    nav_grid_obstacles(grid, out->obstacles, out->profiles);
    for (size_t i = 0; i < count; i++)
        if (strcmp(out->obstacles[i].id, token) > 0)
            out->later[out->later_count++] = &out->obstacles[i];
    qsort(out->later, out->later_count, sizeof *out->later, compare_ids);
    return true;
}

// The page points into the grid.
static bool describe_page(arena *a, const call *c, Navd__V1__ListObstaclesResponse *page) {
    const Navd__V1__ListObstaclesRequest *request = c->request;
    listing all;
    if (!list_after(a, c->grid, request->page_token, &all)) return false;
    size_t page_size = request->page_size ? request->page_size : DEFAULT_PAGE_SIZE;
    page->revision = revision_of(c->grid);
    page->n_obstacles = all.later_count < page_size ? all.later_count : page_size;
    page->obstacles = arena_array(a, page->n_obstacles, sizeof *page->obstacles);
    if (!page->obstacles) return false;
    for (size_t i = 0; i < page->n_obstacles; i++) {
        uint32_t profiles = all.profiles[all.later[i] - all.obstacles];
        Navd__V1__EditOp *op =
            describe_reach(a, c->grid, profiles, describe_obstacle(a, all.later[i]));
        if (!op) return false;
        page->obstacles[i] = op->put_obstacle;
    }
    if (all.later_count > page_size) page->next_page_token = page->obstacles[page_size - 1]->id;
    return true;
}

// The reply outlives the call's hold on the grid, so it is a copy of the page.
static bool write_page(task *t, int64_t budget) {
    (void)budget;
    arena scratch;
    arena_init(&scratch, t->arena->memory, NULL, 0);
    Navd__V1__ListObstaclesResponse page = NAVD__V1__LIST_OBSTACLES_RESPONSE__INIT;
    if (describe_page(&scratch, t->call, &page))
        t->call->reply = copy_message(t->arena, &page.base, &t->error);
    else
        fail_memory(&t->error);
    arena_free(&scratch);
    return true;
}

void list_obstacles(call *c) {
    const Navd__V1__ListObstaclesRequest *request = c->request;
    if (request->page_size > MAX_PAGE_SIZE) {
        fail_invalid(&c->error, "pageSize: is %u, but must be at most %d", request->page_size,
                     MAX_PAGE_SIZE);
        return;
    }
    size_t count = nav_grid_statistics(c->grid).obstacles;
    c->is_unsliced = count > MAX_SORTED_IN_A_SLICE;
    call_work(c, count * OBSTACLE_EFFORT, write_page, NULL);
}
