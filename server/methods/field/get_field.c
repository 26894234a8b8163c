// GetField: the cells of a field, as one rectangle or as one for each floor.
#include <nav/storage.h>

#include "methods/field/field_use.h"
#include "methods/handlers.h"
#include "methods/path/links.h"

// Rough costs in the units of a budget.
enum { CELL_COST = 2, SHUT_COST = 6, HEIGHT_COST = 8, AIM_COST = 40, LINK_COST = 200 };

typedef Navd__V1__GetFieldResponse__Part field_part;

static const nav_field *field_of(const call *c) {
    return ((field_use *)c->state)->version;
}

static bool is_in_parts(const call *c) {
    return ((Navd__V1__GetFieldRequest *)c->request)->all_floors &&
           nav_grid_floor_count(nav_field_grid(field_of(c))) > 1;
}

// The rows that are still to be copied of the rectangle which holds the reply's cell `index`.
static nav_rect rows_from(const call *c, size_t index) {
    const Navd__V1__GetFieldResponse *reply = c->reply;
    field_part part = {.floor = ((Navd__V1__GetFieldRequest *)c->request)->floor,
                       .col = reply->col,
                       .row = reply->row,
                       .cols = reply->cols,
                       .rows = reply->rows};
    for (size_t next = 0; index >= (size_t)part.cols * part.rows; part = *reply->parts[next++])
        index -= (size_t)part.cols * part.rows;
    int32_t done = (int32_t)(index / part.cols);
    nav_rect rows = {part.col, part.row + done, (int32_t)part.cols, (int32_t)part.rows - done};
    return nav_floor_area(nav_field_grid(field_of(c)), (int32_t)part.floor, rows);
}

static void copy_band(const nav_field *field, nav_rect band, size_t first,
                      Navd__V1__GetFieldResponse *reply) {
    const nav_grid *grid = nav_field_grid(field);
    float *distances = reply->distances.len ? (float *)reply->distances.data + first : NULL;
    nav_field_read(field, band, reply->directions.data + first, distances);
    if (reply->shut_steps.len)
        nav_field_read_shut_steps(field, band, reply->shut_steps.data + first);
    if (reply->aims.len) nav_field_read_aims(field, band, (float *)reply->aims.data + 2 * first);
    if (reply->heights.len)
        nav_grid_read_cells(grid, NAV_LAYER_HEIGHT, 0, band, (float *)reply->heights.data + first);
    if (reply->copies.len) nav_grid_read_copies(grid, band, reply->copies.data + first);
}

static bool copy_cells(task *t, int64_t budget) {
    field_use *use = t->call->state;
    Navd__V1__GetFieldResponse *reply = t->call->reply;
    int64_t cost = CELL_COST + (reply->shut_steps.len ? SHUT_COST : 0) +
                   (reply->aims.len ? AIM_COST : 0) + (reply->heights.len ? HEIGHT_COST : 0);
    do {
        nav_rect band = rows_from(t->call, use->done);
        int64_t affordable = budget / cost / band.cols + 1;
        if (band.rows > affordable) band.rows = (int32_t)affordable;
        copy_band(use->version, band, use->done, reply);
        use->done += area_cells(band);
        budget -= cost * (int64_t)area_cells(band);
    } while (use->done < reply->directions.len && budget > 0);
    return use->done == reply->directions.len;
}

static bool copy_links(task *t, int64_t budget) {
    (void)budget;
    const Navd__V1__GetFieldRequest *request = t->call->request;
    write_field_links(t, field_of(t->call),
                      request->all_floors ? EVERY_FLOOR : (int32_t)request->floor, t->call->reply);
    return true;
}

static void add_links(call *c) {
    size_t count = nav_grid_statistics(nav_field_grid(field_of(c))).links;
    if (count) call_work(c, count * LINK_COST, copy_links, NULL);
}

static nav_rect area_asked_for(const call *c, int32_t floor) {
    const Navd__V1__GetFieldRequest *request = c->request;
    const field_use *use = c->state;
    char epoch[EPOCH_SIZE];
    write_epoch(c->grid, epoch);
    bool is_same_field = request->has_since_case && request->since >= use->first_revision &&
                         (!*request->epoch || strcmp(request->epoch, epoch) == 0);
    return is_same_field ? nav_field_floor_changed_since(use->version, floor, request->since)
                         : grid_area(nav_field_grid(use->version));
}

// Narrows the range of `*count` numbers from `*first` to those that another range has too.
static void narrow(int32_t *first, int32_t *count, int32_t other_first, int32_t other_count) {
    int32_t end = *first + *count, other_end = other_first + other_count;
    if (*first < other_first) *first = other_first;
    if (end > other_end) end = other_end;
    *count = end > *first ? end - *first : 0;
}

// Returns how many cells they have.
static size_t list_parts(call *c) {
    Navd__V1__GetFieldResponse *reply = c->reply;
    const nav_grid *grid = nav_field_grid(field_of(c));
    int32_t floors = nav_grid_floor_count(grid);
    size_t cells = 0;
    reply->parts = message_create_list(&c->arena, &navd__v1__get_field_response__part__descriptor,
                                       (size_t)floors);
    if (!reply->parts) fail_memory(&c->error);
    for (int32_t floor = 0; reply->parts && floor < floors; floor++) {
        nav_rect area = area_asked_for(c, floor);
        nav_rect extent = area_cells(area) ? nav_floor_extent(grid, floor) : area;
        narrow(&area.col, &area.cols, extent.col, extent.cols);
        narrow(&area.row, &area.rows, extent.row, extent.rows);
        if (!area_cells(area)) continue;
        field_part *part = reply->parts[reply->n_parts++];
        part->floor = (uint32_t)floor;
        WRITE_AREA(part, area);
        cells += area_cells(area);
    }
    return cells;
}

static bool allocate_if(call *c, bool is_wanted, size_t size, ProtobufCBinaryData *bytes) {
    if (!is_wanted) return true;
    *bytes = (ProtobufCBinaryData){size, arena_allocate(&c->arena, size)};
    return bytes->data || fail_memory(&c->error);
}

static bool allocate_cells(call *c, size_t count) {
    const Navd__V1__GetFieldRequest *request = c->request;
    Navd__V1__GetFieldResponse *reply = c->reply;
    const nav_field *field = field_of(c);
    const nav_grid *grid = nav_field_grid(field);
    return allocate_if(c, true, count, &reply->directions) &&
           allocate_if(c, request->distances, count * sizeof(float), &reply->distances) &&
           allocate_if(c, request->aims && nav_field_definition(field)->any_angle,
                       count * 2 * sizeof(float), &reply->aims) &&
           allocate_if(c, request->shut_steps && nav_field_has_shut_steps(field), count,
                       &reply->shut_steps) &&
           allocate_if(c, request->heights && nav_grid_definition(grid)->relief.enabled,
                       count * sizeof(float), &reply->heights) &&
           allocate_if(c, request->heights && nav_grid_floor_count(grid) > 1, count,
                       &reply->copies);
}

static void copy_field(call *c) {
    const Navd__V1__GetFieldRequest *request = c->request;
    Navd__V1__GetFieldResponse *reply = c->reply;
    const nav_field *field = field_of(c);
    int32_t floor;
    if (!read_floor(nav_field_grid(field), request->floor, &floor, &c->error)) return;
    reply->revision = revision_in_use(c->state);
    if (request->aims && nav_field_definition(field)->any_angle)
        reply->corner_clearance = nav_field_corner_clearance(field);
    nav_rect area = is_in_parts(c) ? (nav_rect){0} : area_asked_for(c, floor);
    WRITE_AREA(reply, area);
    size_t count = is_in_parts(c) ? list_parts(c) : area_cells(area);
    if (c->error.code) return;
    if (!count)
        add_links(c);
    else if (allocate_cells(c, count))
        call_work(c, 0, copy_cells, add_links);
}

void get_field(call *c) {
    const Navd__V1__GetFieldRequest *request = c->request;
    if (request->all_floors && request->floor)
        fail_invalid(&c->error, "floor and allFloors are both set; give one");
    else
        with_field(c, request->field, request->allow_stale, copy_field);
}
