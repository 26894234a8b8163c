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

static Navd__V1__FieldLink *name_link(task *t, const nav_link *link, nav_cell from, nav_cell to) {
    struct {
        Navd__V1__FieldLink link;
        Navd__V1__Cell from, to;
    } *out = task_allocate(t, 1, sizeof *out);
    if (!out) return NULL;
    navd__v1__field_link__init(&out->link);
    out->link.from = write_cell(from, &out->from);
    out->link.to = write_cell(to, &out->to);
    NAME_LINK(t, &out->link, link);
    return &out->link;
}

static const nav_link *link_taken(const nav_field *field, int32_t floor, nav_cell from,
                                  nav_cell *to) {
    const nav_grid *grid = nav_field_grid(field);
    if (nav_grid_floor_count(grid) > 1 && nav_floor_cost(grid, floor, from) == 0) return NULL;
    nav_rect cell = nav_floor_area(grid, floor, (nav_rect){from.col, from.row, 1, 1});
    return nav_field_link(field, (nav_cell){cell.col, cell.row}, to);
}

static void add_if_taken(task *t, const nav_field *field, int32_t floor, const nav_link *link,
                         nav_cell from, Navd__V1__GetFieldResponse *out) {
    nav_cell to;
    const nav_link *taken = link_taken(field, floor, from, &to);
    if (taken && strcmp(taken->id, link->id) == 0)
        out->links[out->n_links++] = name_link(t, link, from, to);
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
        add_if_taken(t, field, floor, link, cell_of_place(grid, link->from), out);
        if (link->two_way) add_if_taken(t, field, floor, link, cell_of_place(grid, link->to), out);
    }
    if (!t->error.code) qsort(out->links, out->n_links, sizeof *out->links, compare_starts);
}

void write_sampled_link(task *t, const nav_field *field, int32_t floor, nav_point point,
                        size_t index, Navd__V1__SampleFieldResponse *out) {
    nav_cell from = nav_grid_cell_at(nav_field_grid(field), point), to;
    const nav_link *taken = link_taken(field, floor, from, &to);
    if (!taken) return;
    if (!out->links) out->links = task_allocate(t, out->n_distances - index, sizeof *out->links);
    Navd__V1__FieldLink *link = out->links ? name_link(t, taken, from, to) : NULL;
    if (!link) return;
    SET_OPTIONAL(link, point_index, (uint32_t)index);
    out->links[out->n_links++] = link;
}
