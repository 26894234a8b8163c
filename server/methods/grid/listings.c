// ListObstacles and ListLinks: one page of a grid's objects, in order of id. A page token is the
// last id of the page before, so paging goes on correctly across edits.
#include <stdlib.h>

#include "codec/codec.h"
#include "convert/describe.h"
#include "methods/handlers.h"

enum {
    DEFAULT_PAGE_SIZE = 1000,
    MAX_PAGE_SIZE = 100000,
    MAX_SORTED_IN_A_SLICE = 1000,
    OBJECT_EFFORT = 64,
};

// An object's id, and its index among the grid's objects of that kind.
typedef struct listed {
    const char *id;
    size_t index;
} listed;

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const listed *)a)->id, ((const listed *)b)->id);
}

// Moves the objects of one page to the front of `all`, and returns how many they are.
static size_t select_page(listed *all, size_t count, const char *token, size_t page_size,
                          char **next_token) {
    size_t later = 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(all[i].id, token) > 0) all[later++] = all[i];
    qsort(all, later, sizeof *all, compare_ids);
    if (!page_size) page_size = DEFAULT_PAGE_SIZE;
    if (later <= page_size) return later;
    *next_token = (char *)all[page_size - 1].id;
    return page_size;
}

// These two return a page that points into the grid, or NULL when out of memory.

static const message *describe_obstacles(arena *a, const call *c) {
    const Navd__V1__ListObstaclesRequest *request = c->request;
    size_t count = nav_grid_statistics(c->grid).obstacles;
    Navd__V1__ListObstaclesResponse *page = message_create(a, c->method->reply_type);
    nav_obstacle *obstacles = arena_array(a, count, sizeof *obstacles);
    uint32_t *profiles = arena_array(a, count, sizeof *profiles);
    listed *order = arena_array(a, count, sizeof *order);
    if (!page || !obstacles || !profiles || !order) return NULL;
    nav_grid_obstacles(c->grid, obstacles, profiles);
    for (size_t i = 0; i < count; i++) order[i] = (listed){obstacles[i].id, i};
    page->revision = revision_of(c->grid);
    page->n_obstacles =
        select_page(order, count, request->page_token, request->page_size, &page->next_page_token);
    page->obstacles = arena_array(a, page->n_obstacles, sizeof *page->obstacles);
    if (!page->obstacles) return NULL;
    for (size_t i = 0; i < page->n_obstacles; i++) {
        size_t index = order[i].index;
        Navd__V1__EditOp *op = describe_op_profiles(a, c->grid, profiles[index],
                                                    describe_obstacle(a, &obstacles[index]));
        if (!op) return NULL;
        page->obstacles[i] = op->put_obstacle;
    }
    return &page->base;
}

static const message *describe_links(arena *a, const call *c) {
    const Navd__V1__ListLinksRequest *request = c->request;
    size_t count = nav_grid_statistics(c->grid).links;
    Navd__V1__ListLinksResponse *page = message_create(a, c->method->reply_type);
    nav_link *links = arena_array(a, count, sizeof *links);
    uint32_t *profiles = arena_array(a, count, sizeof *profiles);
    listed *order = arena_array(a, count, sizeof *order);
    if (!page || !links || !profiles || !order) return NULL;
    nav_grid_links(c->grid, links, profiles);
    for (size_t i = 0; i < count; i++) order[i] = (listed){links[i].id, i};
    page->revision = revision_of(c->grid);
    page->n_links =
        select_page(order, count, request->page_token, request->page_size, &page->next_page_token);
    page->links = arena_array(a, page->n_links, sizeof *page->links);
    if (!page->links) return NULL;
    for (size_t i = 0; i < page->n_links; i++) {
        size_t index = order[i].index;
        Navd__V1__EditOp *op =
            describe_op_profiles(a, c->grid, profiles[index], describe_link(a, &links[index]));
        if (!op) return NULL;
        page->links[i] = op->put_link;
    }
    return &page->base;
}

// The reply outlives the call's hold on the grid, so it is a copy of the page.
static bool write_page(task *t, const message *describe(arena *, const call *)) {
    arena scratch;
    arena_init(&scratch, t->arena->memory, NULL, 0);
    const message *page = describe(&scratch, t->call);
    if (page)
        t->call->reply = copy_message(t->arena, page, &t->error);
    else
        fail_memory(&t->error);
    arena_free(&scratch);
    return true;
}

static bool write_obstacles(task *t, int64_t budget) {
    (void)budget;
    return write_page(t, describe_obstacles);
}

static bool write_links(task *t, int64_t budget) {
    (void)budget;
    return write_page(t, describe_links);
}

static void start_listing(call *c, uint32_t page_size, size_t count, bool step(task *, int64_t)) {
    if (page_size > MAX_PAGE_SIZE) {
        fail_invalid(&c->error, "pageSize: is %u, but must be at most %d", page_size,
                     MAX_PAGE_SIZE);
        return;
    }
    c->is_unsliced = count > MAX_SORTED_IN_A_SLICE;
    call_work(c, count * OBJECT_EFFORT, step, NULL);
}

void list_obstacles(call *c) {
    const Navd__V1__ListObstaclesRequest *request = c->request;
    start_listing(c, request->page_size, nav_grid_statistics(c->grid).obstacles, write_obstacles);
}

void list_links(call *c) {
    const Navd__V1__ListLinksRequest *request = c->request;
    start_listing(c, request->page_size, nav_grid_statistics(c->grid).links, write_links);
}
