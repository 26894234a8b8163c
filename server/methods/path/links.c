#include "methods/path/links.h"

#include <stdlib.h>

#include "convert/convert.h"

// A reply may outlive the revision that holds the link.
static char *copy_text(task *t, const char *text_or_null) {
    const char *given = text_or_null ? text_or_null : "";
    return task_copy(t, given, strlen(given) + 1, 1);
}

#define NAME_LINK(t, m, link)                                                                      \
    ((m)->id = copy_text(t, (link)->id), (m)->kind = copy_text(t, (link)->kind),                   \
     (m)->data = copy_text(t, (link)->data))

void write_path_links(task *t, const nav_path *path, Navd__V1__Path *out) {
    if (!path->link_count) return;
    out->links = message_create_list(t->arena, &navd__v1__path__link__descriptor, path->link_count);
    if (!out->links) fail_memory(&t->error);
    for (; out->n_links < path->link_count && !t->error.code; out->n_links++) {
        const nav_path_link *taken = &path->links[out->n_links];
        Navd__V1__Path__Link *link = out->links[out->n_links];
        link->leg = (uint32_t)taken->leg;
        link->reversed = taken->reversed;
        NAME_LINK(t, link, taken->link);
    }
}

// A link that a field takes from a cell of one floor.
typedef struct {
    const nav_link *link; // NULL if it takes none
    nav_cell from, to;
    bool has_heights;
    float heights[2];
} taken_link;

static Navd__V1__FieldLink *name_link(task *t, const taken_link *taken) {
    struct {
        Navd__V1__FieldLink link;
        Navd__V1__Cell from, to;
    } *out = task_allocate(t, 1, sizeof *out);
    if (!out) return NULL;
    navd__v1__field_link__init(&out->link);
    out->link.from = write_cell(taken->from, &out->from);
    out->link.to = write_cell(taken->to, &out->to);
    NAME_LINK(t, &out->link, taken->link);
    if (taken->has_heights) {
        SET_OPTIONAL(&out->link, from_height, taken->heights[0]);
        SET_OPTIONAL(&out->link, to_height, taken->heights[1]);
    }
    return &out->link;
}

static taken_link link_taken(const nav_field *field, int32_t floor, nav_cell from) {
    const nav_grid *grid = nav_field_grid(field);
    taken_link taken = {.from = from, .has_heights = nav_grid_floor_count(grid) > 1};
    nav_rect area = nav_floor_area(grid, floor, (nav_rect){from.col, from.row, 1, 1});
    nav_cell stored = {area.col, area.row};
    if (taken.has_heights && isnan(nav_floor_height(grid, floor, from))) return taken;
    taken.link = nav_field_link(field, stored, &taken.to);
    if (taken.link && taken.has_heights) nav_field_link_heights(field, stored, taken.heights);
    return taken;
}

// Both ends of a ladder are in one cell, so the height says which of them is meant.
static void add_if_taken(task *t, const nav_field *field, int32_t floor, const nav_link *link,
                         nav_place end, Navd__V1__GetFieldResponse *out) {
    const nav_grid *grid = nav_field_grid(field);
    int32_t own_floor = nav_grid_floor_at(grid, end);
    taken_link taken =
        link_taken(field, floor == EVERY_FLOOR ? own_floor : floor, cell_of_place(grid, end));
    if (taken.link && strcmp(taken.link->id, link->id) == 0 &&
        nav_grid_floor_at(grid, nav_place_at_height(end, taken.heights[0])) == own_floor)
        out->links[out->n_links++] = name_link(t, &taken);
}

static int compare_starts(const void *a, const void *b) {
    const Navd__V1__Cell *p = (*(Navd__V1__FieldLink *const *)a)->from;
    const Navd__V1__Cell *q = (*(Navd__V1__FieldLink *const *)b)->from;
    return p->row != q->row ? p->row - q->row : p->col - q->col;
}

void write_field_links(task *t, const nav_field *field, int32_t floor,
                       Navd__V1__GetFieldResponse *out) {
    const nav_grid *grid = nav_field_grid(field);
    size_t count = nav_grid_statistics(grid).links;
    if (!count) return;
    nav_link *links = task_allocate(t, count, sizeof *links);
    out->links = task_allocate(t, 2 * count, sizeof *out->links);
    if (!links || !out->links) return;
    nav_grid_links(grid, links, NULL);
    for (const nav_link *link = links; link < links + count; link++) {
        add_if_taken(t, field, floor, link, link->from, out);
        if (link->two_way) add_if_taken(t, field, floor, link, link->to, out);
    }
    if (!t->error.code) qsort(out->links, out->n_links, sizeof *out->links, compare_starts);
}

void write_sampled_link(task *t, const nav_field *field, int32_t floor, nav_point point,
                        size_t index, Navd__V1__SampleFieldResponse *out) {
    taken_link taken = link_taken(field, floor, nav_grid_cell_at(nav_field_grid(field), point));
    if (!taken.link) return;
    if (!out->links) out->links = task_allocate(t, out->n_distances - index, sizeof *out->links);
    Navd__V1__FieldLink *link = out->links ? name_link(t, &taken) : NULL;
    if (!link) return;
    SET_OPTIONAL(link, point_index, (uint32_t)index);
    out->links[out->n_links++] = link;
}
