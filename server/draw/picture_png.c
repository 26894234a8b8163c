// A drawing as a PNG image: chooses its size, runs the passes that paint it, and encodes it. It can
// pause after any small piece of that work.
#include "draw/painter.h"

enum {
    LARGEST_SIDE = 8192,
    LARGEST_SCALE = 256,
    USUAL_SIDE = 1024,
    LARGEST_USUAL_SCALE = 32,
    PIXEL_COST = 12, // in a budget's units
};

// Later passes paint over earlier ones.
static const paint_pass *const passes[] = {
    &layer_range_pass, &squares_pass, &hexagons_pass, &arrows_pass, &cliffs_pass,
    &sides_pass,       &links_pass,   &path_pass,     &agents_pass, &path_ends_pass};

// The width and height of an area of cells, in cell sizes.
static nav_point extent_of(const nav_grid *grid, nav_rect area) {
    const nav_grid_def *def = nav_grid_definition(grid);
    double spacing = def->line_spacing / def->cell_size;
    if (!def->layout) return (nav_point){area.cols, area.rows};
    if (nav_shifts_cols(def->layout))
        return (nav_point){(area.cols + 1.0 / 3) * spacing, area.rows + 0.5};
    return (nav_point){area.cols + 0.5, (area.rows + 1.0 / 3) * spacing};
}

int32_t picture_scale(call *c, nav_rect area) {
    uint32_t scale = ((const Navd__V1__DrawGridRequest *)c->request)->scale;
    nav_point extent = extent_of(c->grid, area);
    uint32_t side = (uint32_t)fmax(fmax(extent.x, extent.y), 1);
    uint32_t most = LARGEST_SIDE / side < LARGEST_SCALE ? LARGEST_SIDE / side : LARGEST_SCALE;
    if (!most)
        return fail_invalid(&c->error, "cols and rows: a picture is at most %d pixels each way",
                            LARGEST_SIDE);
    if (!scale)
        return (int32_t)fmin(fmax(floor((double)USUAL_SIDE / side), 1), LARGEST_USUAL_SCALE);
    if (scale <= most) return (int32_t)scale;
    return fail_invalid(&c->error, "scale: is %u, but for %d by %d cells it is at most %u", scale,
                        area.cols, area.rows, most);
}

static bool gather_links(task *t, painter *p) {
    p->link_count = nav_grid_statistics(p->grid).links;
    if (!p->link_count) return true;
    p->links = task_allocate(t, p->link_count, sizeof *p->links);
    p->link_profiles = task_allocate(t, p->link_count, sizeof *p->link_profiles);
    if (!p->links || !p->link_profiles) return false;
    nav_grid_links(p->grid, p->links, p->link_profiles);
    return true;
}

static bool begin_painter(task *t) {
    call *c = t->call;
    const drawing *d = c->state;
    painter *p = t->state = task_allocate(t, 1, sizeof *p);
    if (!p) return false;
    *p = (painter){d,
                   c->grid,
                   part_reply(d, PART_FIELD),
                   part_reply(d, PART_PATH),
                   ((const Navd__V1__DrawGridRequest *)c->request)->layer,
                   .scale = d->scale,
                   .lowest = INFINITY,
                   .highest = -INFINITY,
                   .frame = grid_frame(c->grid)};
    nav_point origin = nav_grid_definition(c->grid)->origin, extent = extent_of(c->grid, d->area);
    p->tips = (nav_point){p->frame.zero.x - origin.x, p->frame.zero.y - origin.y};
    if (p->field && p->field->distances.len) p->layer = LAYER(DISTANCE);
    p->image =
        (raster){(int32_t)ceil(extent.x * p->scale), (int32_t)ceil(extent.y * p->scale), NULL};
    p->image.pixels = task_allocate(t, (size_t)p->image.width * (size_t)p->image.height, 3);
    return p->image.pixels && gather_links(t, p);
}

static bool encode(task *t, const raster *image, int64_t budget) {
    png_writer *writer = &((drawing *)t->call->state)->png;
    if (!png_writer_step(writer, image, (int32_t)(budget / PIXEL_COST / image->width) + 1))
        return false;
    Navd__V1__Picture *reply = t->call->reply;
    reply->content_type = "image/png";
    reply->data = (ProtobufCBinaryData){writer->file.size,
                                        arena_copy(t->arena, writer->file.data, writer->file.size)};
    if (writer->file.failed || !reply->data.data) fail_memory(&t->error);
    return true;
}

bool draw_png(task *t, int64_t budget) {
    if (!t->state && !begin_painter(t)) return true;
    painter *p = t->state;
    for (; p->pass < COUNT_OF(passes); p->pass++, p->piece = 0) {
        for (size_t count = passes[p->pass]->count(p); p->piece < count; p->piece++) {
            if (budget <= 0) return false;
            budget -= passes[p->pass]->paint(p, p->piece) * PIXEL_COST;
        }
    }
    return budget > 0 && encode(t, &p->image, budget);
}
