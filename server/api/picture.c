// DrawGrid: asks for the cells, the path and the field as sub-calls, and draws their replies.
#include <math.h>

#include "api/handlers.h"

// A glyph is one ASCII character, or an arrow of three bytes. The cost is in a budget's units.
enum { ARROW_SIZE = 3, CELL_COST = 4, CAPTION_SIZE = 64 };

typedef struct drawing {
    Navd__V1__GetCellsRequest cells_request;
    Navd__V1__FindPathRequest path_request;
    Navd__V1__GetFieldRequest field_request;
    call *cells, *path, *field;
    const nav_grid *walled; // the grid with the shapes to avoid as walls, if there are any
    char *marks;            // for each cell, what the query puts there or 0
    size_t rows_done;
} drawing;

static char terrain_glyph(float cost) {
    if (cost == 0) return '#';
    if (cost <= 1) return cost == 1 ? '.' : ',';
    if (cost > 9 || cost != (float)(int)cost) return '+';
    return (char)('0' + (int)cost);
}

static uint8_t *draw_cell(const drawing *d, size_t index, uint8_t *at) {
    static const char arrows[] = "→↘↓↙←↖↑↗";
    const Navd__V1__GetCellsResponse *cells = d->cells->reply;
    const Navd__V1__GetFieldResponse *field = d->field ? d->field->reply : NULL;
    char mark = d->marks ? d->marks[index] : 0;
    if (!mark && field && field->directions.data[index] < NAV_DIRECTION_COUNT) {
        memcpy(at, arrows + ARROW_SIZE * field->directions.data[index], ARROW_SIZE);
        return at + ARROW_SIZE;
    }
    *at = (uint8_t)(mark ? mark : terrain_glyph(((float *)cells->cost_floats.data)[index]));
    return at + 1;
}

static void mark(drawing *d, nav_rect area, nav_cell cell, char glyph) {
    int64_t col = (int64_t)cell.col - area.col, row = (int64_t)cell.row - area.row;
    if (col >= 0 && row >= 0 && col < area.cols && row < area.rows)
        d->marks[row * area.cols + col] = glyph;
}

// A smoothed path has points, and any other has every cell.
static nav_point corner_of(const nav_grid *grid, const Navd__V1__Path *path, size_t i) {
    if (path->n_points) return (nav_point){path->points[2 * i], path->points[2 * i + 1]};
    return nav_grid_centre(grid, (nav_cell){path->cells[2 * i], path->cells[2 * i + 1]});
}

static void mark_leg(drawing *d, const nav_grid *grid, nav_point from, nav_point to) {
    nav_point span = {to.x - from.x, to.y - from.y};
    int steps =
        (int)(fmax(fabs(span.x), fabs(span.y)) / nav_grid_definition(grid)->cell_size + 0.5);
    for (int i = 0; i <= steps; i++) {
        double part = steps ? (double)i / steps : 0;
        nav_point at = {from.x + span.x * part, from.y + span.y * part};
        mark(d, grid_area(grid), nav_grid_cell_at(grid, at), '*');
    }
}

static void mark_path(drawing *d, const nav_grid *grid) {
    const Navd__V1__Path *path = d->path->reply;
    size_t count = (path->n_points + path->n_cells) / 2;
    if (!count) return;
    for (size_t i = 1; i < count; i++)
        mark_leg(d, grid, corner_of(grid, path, i - 1), corner_of(grid, path, i));
    mark(d, grid_area(grid), nav_grid_cell_at(grid, corner_of(grid, path, 0)), 'S');
    mark(d, grid_area(grid), nav_grid_cell_at(grid, corner_of(grid, path, count - 1)),
         path->status == NAVD__V1__PATH__STATUS__FOUND ? 'G' : 'E');
}

static bool mark_query(task *t, drawing *d, nav_rect area) {
    d->marks = arena_zeroed(t->arena, area_cells(area), 1);
    if (!d->marks) return fail_memory(&t->error);
    mark_path(d, t->call->grid);
    return true;
}

static void mark_avoided(drawing *d, const nav_grid *grid, int32_t row) {
    nav_rect area = grid_area(grid);
    for (nav_cell cell = {area.col, area.row + row}; cell.col < area.col + area.cols; cell.col++)
        if (nav_grid_cost(d->walled, cell) != nav_grid_cost(grid, cell)) mark(d, area, cell, 'x');
}

static void caption_failed_path(const Navd__V1__Path *path, ProtobufCBinaryData *out) {
    if (path->status == NAVD__V1__PATH__STATUS__FOUND) return;
    const ProtobufCEnumValue *status = protobuf_c_enum_descriptor_get_value(
        &navd__v1__path__status__descriptor, (int)path->status);
    out->len += (size_t)snprintf((char *)out->data + out->len, CAPTION_SIZE, "%s path: %s\n",
                                 path->n_points || path->n_cells ? "partial" : "no", status->name);
}

static bool draw_rows(task *t, int64_t budget) {
    drawing *d = t->call->state;
    ProtobufCBinaryData *out = &((Navd__V1__Picture *)t->call->reply)->data;
    nav_rect area = grid_area(t->call->grid);
    size_t cols = (size_t)area.cols;
    if (d->path && !d->marks && !mark_query(t, d, area)) return true;
    for (; d->rows_done < (size_t)area.rows; d->rows_done++, budget -= area.cols * CELL_COST) {
        if (budget <= 0) return false;
        if (d->walled) mark_avoided(d, t->call->grid, (int32_t)d->rows_done);
        uint8_t *at = out->data + out->len;
        for (size_t col = 0; col < cols; col++) at = draw_cell(d, d->rows_done * cols + col, at);
        *at++ = '\n';
        out->len = (size_t)(at - out->data);
    }
    if (d->path) caption_failed_path(d->path->reply, out);
    return true;
}

static nav_result begin_walling(task *t, nav_search *search) {
    const Navd__V1__DrawGridRequest *request = t->call->request;
    nav_op *ops = arena_zeroed(t->arena, request->n_avoid, sizeof *ops);
    if (!ops) return NAV_NO_MEMORY;
    for (size_t i = 0; i < request->n_avoid; i++) {
        ops[i].kind = NAV_OP_SET;
        if (!read_shape("avoid", request->avoid[i], &ops[i].set.shape, &t->error))
            return NAV_INVALID;
    }
    return nav_edit_begin(search, t->call->grid,
                          &(nav_edit){.ops = ops, .op_count = request->n_avoid});
}

static void take_walled(task *t, nav_search *search) {
    ((drawing *)t->call->state)->walled = nav_grid_retain(nav_edit_result(search)->grid);
}

static void drop_walled(call *c) {
    world_discard_grid(&c->service->world, ((drawing *)c->state)->walled);
}

static void draw_all_rows(call *c) {
    call_work(c, 0, draw_rows, NULL);
}

static void draw(call *c) {
    static const core_task wall_in = {begin_walling, take_walled};
    const drawing *d = c->state;
    const call *parts[] = {d->cells, d->path, d->field};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i] || !parts[i]->error.code) continue;
        c->error = parts[i]->error;
        return;
    }
    Navd__V1__Picture *reply = c->reply;
    nav_rect area = grid_area(c->grid);
    size_t size = area_cells(area) * (d->field ? ARROW_SIZE : 1) + (size_t)area.rows + CAPTION_SIZE;
    reply->revision = revision_of(c->grid);
    reply->content_type = "text/plain; charset=utf-8";
    reply->data.data = arena_allocate(&c->arena, size);
    if (!reply->data.data)
        fail_memory(&c->error);
    else if (d->path_request.n_avoid)
        call_core(c, 0, &wall_in, draw_all_rows);
    else
        draw_all_rows(c);
}

// Copies the fields that the two requests share by name, and returns whether any was set.
static bool copy_path_options(const message *from, message *to) {
    bool is_any_set = false;
    for (unsigned i = 0; i < from->descriptor->n_fields; i++) {
        const message_field *given = &from->descriptor->fields[i];
        const message_field *own = message_find_field(to->descriptor, text_of(given->name));
        if (!own || own->type == PROTOBUF_C_TYPE_STRING) continue;
        if (field_is_repeated(given) ? !*field_count(from, given) : !field_is_present(from, given))
            continue;
        size_t size = field_is_repeated(own) ? sizeof(void *) : field_value_size(own);
        is_any_set |= field_oneof_case(to, own) ||
                      memcmp(field_storage(to, own), field_storage(from, given), size) != 0;
        memcpy(field_storage(to, own), field_storage(from, given), size);
        if (field_is_repeated(own)) *field_count(to, own) = *field_count(from, given);
        if (field_oneof_case(to, own)) *field_oneof_case(to, own) = own->id;
    }
    return is_any_set;
}

void draw_grid(call *c) {
    const Navd__V1__DrawGridRequest *request = c->request;
    drawing *d = call_state(c, sizeof *d, drop_walled);
    if (!d) return;
    *d = (drawing){.cells_request = NAVD__V1__GET_CELLS_REQUEST__INIT,
                   .path_request = NAVD__V1__FIND_PATH_REQUEST__INIT,
                   .field_request = NAVD__V1__GET_FIELD_REQUEST__INIT};
    d->cells_request.grid = d->path_request.grid = d->field_request.grid = request->grid;
    bool has_path = copy_path_options(&request->base, &d->path_request.base);
    if (!request->to && !request->n_to_any) d->path_request.field = request->field;
    if (!request->smooth) d->path_request.output = NAVD__V1__FIND_PATH_REQUEST__OUTPUT__STEPS;
    d->field_request.field = request->field;

    d->cells = call_spawn(c, method_find(text_of("GetCells")), &d->cells_request);
    if (has_path) d->path = call_spawn(c, method_find(text_of("FindPath")), &d->path_request);
    if (*request->field)
        d->field = call_spawn(c, method_find(text_of("GetField")), &d->field_request);
    call_join(c, draw);
}
