// A drawing as text, with a glyph for each cell. Hexagons stand two characters apart. A shifted
// row is indented by one, and the cells of a shifted column go on a line of their own.
#include <math.h>

#include "draw/picture.h"

// A glyph is one ASCII character, or an arrow of three bytes. The cost is in a budget's units.
enum { ARROW_SIZE = 3, CELL_COST = 4, CAPTION_SIZE = 64 };
enum { HEXAGON_SPACES = 3 }; // the most that go with each

typedef struct page {
    const drawing *drawing;
    const nav_grid *grid;
    char *marks; // for each cell, what the query puts there or 0
    int32_t rows_done;
} page;

static char terrain_glyph(float cost) {
    if (cost == 0) return '#';
    if (cost <= 1) return cost == 1 ? '.' : ',';
    if (cost > 9 || cost != (float)(int)cost) return '+';
    return (char)('0' + (int)cost);
}

static char *mark_at(const page *p, nav_cell cell) {
    nav_rect area = p->drawing->area;
    int64_t col = (int64_t)cell.col - area.col, row = (int64_t)cell.row - area.row;
    bool is_inside = col >= 0 && row >= 0 && col < area.cols && row < area.rows;
    return is_inside ? p->marks + row * area.cols + col : NULL;
}

static uint8_t *draw_cell(const page *p, nav_cell cell, uint8_t *at) {
    static const char arrows[] = "↖↑↗←→→↙↓↘"; // by the signs of y and x
    const Navd__V1__GetFieldResponse *field = part_reply(p->drawing, PART_FIELD);
    char mark = is_avoided(p->drawing, cell) ? 'x' : *mark_at(p, cell);
    uint8_t direction = field ? field->directions.data[field_index(field, cell)] : UINT8_MAX;
    if (!mark && direction < NAV_DIRECTION_COUNT) {
        nav_point way = step_vector(p->grid, cell, direction);
        int index = 4 + 3 * ((way.y > 0) - (way.y < 0)) + (way.x > 0) - (way.x < 0);
        memcpy(at, arrows + ARROW_SIZE * index, ARROW_SIZE);
        return at + ARROW_SIZE;
    }
    *at = (uint8_t)(mark ? mark : terrain_glyph(part_value(p->drawing, PART_CELLS, cell)));
    return at + 1;
}

// Draws the cells of a row whose shift is `shift`, as a line of text. There may be none.
static uint8_t *draw_hexagons(const page *p, int32_t row, int shift, uint8_t *at) {
    nav_layout layout = nav_grid_definition(p->grid)->layout;
    nav_rect area = p->drawing->area;
    int32_t used = 0; // characters
    for (int32_t i = 0; i < area.cols; i++) {
        nav_cell cell = {area.col + i, row};
        if (nav_cell_shift(layout, cell) != shift) continue;
        for (int32_t place = 2 * i + (shift && !nav_shifts_cols(layout)); used < place; used++)
            *at++ = ' ';
        at = draw_cell(p, cell, at);
        used++;
    }
    if (used) *at++ = '\n';
    return at;
}

static uint8_t *draw_row(const page *p, int32_t row, uint8_t *at) {
    if (nav_grid_definition(p->grid)->layout)
        return draw_hexagons(p, row, 1, draw_hexagons(p, row, 0, at));
    nav_rect area = p->drawing->area;
    for (int32_t col = 0; col < area.cols; col++)
        at = draw_cell(p, (nav_cell){area.col + col, row}, at);
    *at = '\n';
    return at + 1;
}

static void mark(const page *p, nav_place place, char glyph) {
    char *at = mark_at(p, nav_grid_cell_at(p->grid, place.point));
    if (at && shows_place(p->drawing, p->grid, place)) *at = glyph;
}

static void mark_leg(const page *p, nav_place at, nav_point to) {
    nav_point from = at.point;
    nav_point span = {to.x - from.x, to.y - from.y};
    nav_frame frame = grid_frame(p->grid);
    double across = fabs(span.x) / frame.unit.x, down = fabs(span.y) / frame.unit.y;
    if (nav_shifts_cols(frame.layout))
        down += across / 2;
    else if (frame.layout)
        across += down / 2;
    int steps = (int)lround(fmax(across, down));
    for (int i = 0; i <= steps; i++) {
        double part = steps ? (double)i / steps : 0;
        step_on_ground(p->grid, &at, (nav_point){from.x + span.x * part, from.y + span.y * part});
        mark(p, at, '*');
    }
}

static void mark_path(const page *p, const Navd__V1__Path *path) {
    size_t count = path_corner_count(path);
    if (!count) return;
    for (size_t i = 1; i < count; i++)
        mark_leg(p, path_place(p->grid, path, path_takes_link(path, i - 1) ? i : i - 1),
                 path_corner(p->grid, path, i));
    mark(p, path_place(p->grid, path, 0), 'S');
    mark(p, path_place(p->grid, path, count - 1),
         path->status == NAVD__V1__PATH__STATUS__FOUND ? 'G' : 'E');
}

static void mark_agents(const page *p, const Navd__V1__Crowd *crowd) {
    for (size_t i = 0; crowd && i < crowd->n_positions; i += 2) {
        nav_point point = {crowd->positions[i], crowd->positions[i + 1]};
        char *at = mark_at(p, nav_grid_cell_at(p->grid, point));
        if (at && shows_agent(p->drawing, p->grid, i / 2)) *at = 'o';
    }
}

static void caption_failed_path(const Navd__V1__Path *path, ProtobufCBinaryData *out) {
    if (!path || path->status == NAVD__V1__PATH__STATUS__FOUND) return;
    const ProtobufCEnumValue *status = protobuf_c_enum_descriptor_get_value(
        &navd__v1__path__status__descriptor, (int)path->status);
    out->len += (size_t)snprintf((char *)out->data + out->len, CAPTION_SIZE, "%s path: %s\n",
                                 path_corner_count(path) ? "partial" : "no", status->name);
}

static bool begin_page(task *t) {
    const drawing *d = t->call->state;
    Navd__V1__Picture *reply = t->call->reply;
    size_t cells = area_cells(d->area), glyph_size = d->parts[PART_FIELD] ? ARROW_SIZE : 1;
    if (nav_grid_definition(t->call->grid)->layout) glyph_size += HEXAGON_SPACES;
    page *p = t->state = task_allocate(t, 1, sizeof *p);
    char *marks = arena_zeroed(t->arena, cells, 1);
    reply->content_type = "text/plain; charset=utf-8";
    reply->data.data =
        task_allocate(t, cells * glyph_size + 2 * (size_t)d->area.rows + CAPTION_SIZE, 1);
    if (!p || !marks || !reply->data.data) return fail_memory(&t->error);
    *p = (page){d, t->call->grid, marks, 0};
    mark_path(p, part_reply(d, PART_PATH));
    mark_agents(p, part_reply(d, PART_CROWD));
    return true;
}

bool draw_text(task *t, int64_t budget) {
    if (!t->state && !begin_page(t)) return true;
    page *p = t->state;
    ProtobufCBinaryData *out = &((Navd__V1__Picture *)t->call->reply)->data;
    nav_rect area = p->drawing->area;
    for (; p->rows_done < area.rows; p->rows_done++, budget -= area.cols * CELL_COST) {
        if (budget <= 0) return false;
        uint8_t *at = draw_row(p, area.row + p->rows_done, out->data + out->len);
        out->len = (size_t)(at - out->data);
    }
    caption_failed_path(part_reply(p->drawing, PART_PATH), out);
    return true;
}
