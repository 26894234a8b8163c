// DrawGrid: asks for the cells, the path and the field as sub-calls, and draws their replies.
#include "api/handlers.h"

// A glyph is one ASCII character, or an arrow of three bytes. The cost is in a budget's units.
enum { ARROW_SIZE = 3, CELL_COST = 4, CAPTION_SIZE = 64 };

typedef struct drawing {
    Navd__V1__GetCellsRequest cells_request;
    Navd__V1__FindPathRequest path_request;
    Navd__V1__GetFieldRequest field_request;
    call *cells, *path, *field;
    char *marks; // for each cell, what the path puts there or 0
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

static bool mark_path(task *t, drawing *d, nav_rect area) {
    const Navd__V1__Path *path = d->path->reply;
    d->marks = arena_zeroed(t->arena, area_cells(area), 1);
    if (!d->marks) return fail_memory(&t->error);
    for (size_t i = 0; i < path->n_cells; i += 2) {
        int32_t index = (path->cells[i + 1] - area.row) * area.cols + path->cells[i] - area.col;
        d->marks[index] = i + 2 == path->n_cells ? 'G' : i == 0 ? 'S' : '*';
    }
    return true;
}

static void caption_failed_path(const Navd__V1__Path *path, ProtobufCBinaryData *out) {
    if (path->status == NAVD__V1__PATH__STATUS__FOUND) return;
    const ProtobufCEnumValue *status = protobuf_c_enum_descriptor_get_value(
        &navd__v1__path__status__descriptor, (int)path->status);
    out->len +=
        (size_t)snprintf((char *)out->data + out->len, CAPTION_SIZE, "no path: %s\n", status->name);
}

static bool draw_rows(task *t, int64_t budget) {
    drawing *d = t->call->state;
    ProtobufCBinaryData *out = &((Navd__V1__Picture *)t->call->reply)->data;
    nav_rect area = grid_area(t->call->grid);
    size_t cols = (size_t)area.cols;
    if (d->path && !d->marks && !mark_path(t, d, area)) return true;
    for (; d->rows_done < (size_t)area.rows; d->rows_done++, budget -= area.cols * CELL_COST) {
        if (budget <= 0) return false;
        uint8_t *at = out->data + out->len;
        for (size_t col = 0; col < cols; col++) at = draw_cell(d, d->rows_done * cols + col, at);
        *at++ = '\n';
        out->len = (size_t)(at - out->data);
    }
    if (d->path) caption_failed_path(d->path->reply, out);
    return true;
}

static void draw(call *c) {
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
    if (reply->data.data)
        call_work(c, 0, draw_rows, NULL);
    else
        fail_memory(&c->error);
}

void draw_grid(call *c) {
    const Navd__V1__DrawGridRequest *request = c->request;
    drawing *d = call_state(c, sizeof *d, NULL);
    if (!d) return;
    *d = (drawing){.cells_request = NAVD__V1__GET_CELLS_REQUEST__INIT,
                   .path_request = NAVD__V1__FIND_PATH_REQUEST__INIT,
                   .field_request = NAVD__V1__GET_FIELD_REQUEST__INIT};
    d->cells_request.grid = d->path_request.grid = d->field_request.grid = request->grid;
    d->path_request.from = request->from;
    d->path_request.to = request->to;
    d->path_request.output = NAVD__V1__FIND_PATH_REQUEST__OUTPUT__STEPS;
    d->field_request.field = request->field;

    d->cells = call_spawn(c, method_find(text_of("GetCells")), &d->cells_request);
    if (request->from || request->to)
        d->path = call_spawn(c, method_find(text_of("FindPath")), &d->path_request);
    if (*request->field)
        d->field = call_spawn(c, method_find(text_of("GetField")), &d->field_request);
    call_join(c, draw);
}
