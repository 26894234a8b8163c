// A drawing as a PNG image, in the inspector's colours. It is made in coats, each a run of small
// pieces of work, so that it can pause anywhere.
#include <math.h>

#include "draw/picture.h"

#define LAYER(name) NAVD__V1__DRAW_GRID_REQUEST__LAYER__##name

enum {
    LARGEST_SIDE = 8192,
    LARGEST_SCALE = 256,
    USUAL_SIDE = 1024,
    LARGEST_USUAL_SCALE = 32,
    PIXEL_COST = 12, // in a budget's units
};

enum {
    GROUND = 0x182030,
    WALL = 0x7585a3,
    MUD = 0xa8702f,
    ROAD = 0x1f8a8a,
    OBSTACLE = 0xe0605a,
    AVOIDED = 0x8a4a9e,
    ARROW = 0xdfe8f7,
    PATH = 0xffd95a,
    FAILED_PATH = 0xff8a5c,
    START = 0x4ade80,
    GOAL = 0xff5c93,
    AGENT = 0x6ee7ff,
    THIN_WALL = 0xe4eaf5,
    ONE_WAY = 0xffa94d,
    LINK = 0xc79bff,
};

static const colour ramp[] = {0x3fc1a5, 0x2a7fb8, 0x3b4a9c, 0x38245c};

typedef struct easel {
    const drawing *drawing;
    const nav_grid *grid;
    const Navd__V1__GetFieldResponse *field;
    const Navd__V1__Path *path;
    Navd__V1__DrawGridRequest__Layer layer;
    int32_t scale;
    raster image;
    float lowest, highest; // of the layer's values
    nav_link *links;
    uint32_t *link_profiles; // a mask for each link
    size_t link_count;
    size_t coat, piece;
    nav_frame frame;
    nav_point tips; // how far the first line of hexagons reaches before `frame.zero`
} easel;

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

// Cells

static float layer_value(const easel *e, nav_cell cell) {
    if (e->layer != LAYER(DISTANCE)) return part_value(e->drawing, PART_LAYER, cell);
    return ((const float *)e->field->distances.data)[field_index(e->field, cell)];
}

static colour ramp_colour(double part) {
    size_t last = COUNT_OF(ramp) - 1;
    double at = fmin(part, 0.999) * (double)last;
    return colour_mix(ramp[(size_t)at], ramp[(size_t)at + 1], at - floor(at));
}

static colour cost_colour(float cost) {
    if (cost < 1) return colour_mix(GROUND, ROAD, 1.2 - cost);
    return colour_mix(GROUND, MUD, (cost - 1) / (cost + 2));
}

// Steps of the golden ratio round the hues never repeat, and keep near numbers far apart.
static colour numbered_colour(double number) {
    return colour_from_hsl(fmod(number * 0.618033988749895, 1), 0.5, 0.3 + fmod(number, 3) * 0.08);
}

static colour cell_colour(const easel *e, nav_cell cell) {
    const drawing *d = e->drawing;
    float cost = part_value(d, PART_CELLS, cell);
    bool is_obstacle = d->parts[PART_TERRAIN] && part_value(d, PART_TERRAIN, cell) != cost;
    if (is_avoided(d, cell)) return AVOIDED;
    if (cost == 0 && !is_obstacle && e->layer == LAYER(AREA) && layer_value(e, cell) > 0)
        return colour_mix(numbered_colour(layer_value(e, cell)), WALL, 0.5);
    if (cost == 0) return is_obstacle ? OBSTACLE : WALL;
    if (e->layer == LAYER(COST)) return colour_mix(cost_colour(cost), OBSTACLE, is_obstacle * 0.25);
    float value = layer_value(e, cell), part = e->highest > 0 ? value / e->highest : 0;
    if (e->layer == LAYER(REGION) || e->layer == LAYER(AREA))
        return value > 0 ? numbered_colour(value) : GROUND;
    if (e->layer == LAYER(HEIGHT))
        return ramp_colour(value < e->highest ? (e->highest - value) / (e->highest - e->lowest)
                                              : 0);
    if (e->layer == LAYER(CLEARANCE)) return ramp_colour(1 - part);
    return value < 0 ? GROUND : ramp_colour(part);
}

static size_t count_cells(const easel *e) {
    return area_cells(e->drawing->area);
}

static nav_cell cell_of(const easel *e, size_t index) {
    nav_rect area = e->drawing->area;
    return (nav_cell){area.col + (int32_t)index % area.cols, area.row + (int32_t)index / area.cols};
}

static size_t count_layer_values(const easel *e) {
    return e->layer == LAYER(COST) ? 0 : count_cells(e);
}

static int64_t measure_cell(easel *e, size_t index) {
    float value = layer_value(e, cell_of(e, index));
    e->lowest = fminf(e->lowest, value);
    e->highest = fmaxf(e->highest, value);
    int32_t floors = nav_grid_floor_count(e->grid);
    if (e->layer != LAYER(HEIGHT) || floors == 1) return 1;
    // A height has the same colour on every floor.
    for (int32_t floor = 0; floor < floors; floor++) {
        value = nav_floor_height(e->grid, floor, cell_of(e, index));
        e->lowest = fminf(e->lowest, value);
        e->highest = fmaxf(e->highest, value);
    }
    return floors;
}

static int64_t paint_cell(easel *e, size_t index) {
    nav_cell cell = cell_of(e, index);
    int32_t x = (cell.col - e->drawing->area.col) * e->scale;
    int32_t y = (cell.row - e->drawing->area.row) * e->scale;
    colour fill = cell_colour(e, cell);
    bool has_lines = e->scale >= SMALLEST_DETAILED_SCALE;
    raster_square(&e->image, x, y, e->scale, has_lines ? colour_mix(fill, 0, 0.2) : fill);
    if (has_lines) raster_square(&e->image, x, y, e->scale - 1, fill);
    return 2 + e->scale * e->scale / 4;
}

static size_t count_squares(const easel *e) {
    return e->frame.layout ? 0 : count_cells(e);
}

static size_t count_hexagon_scan_lines(const easel *e) {
    return e->frame.layout ? (size_t)e->image.height : 0;
}

static nav_cell hexagon_at_pixel(const easel *e, int32_t x, int32_t y) {
    double pixel = nav_grid_definition(e->grid)->cell_size / e->scale;
    return nav_hexagon_at(
        e->frame.layout,
        (nav_point){e->drawing->area.col + ((x + 0.5) * pixel - e->tips.x) / e->frame.unit.x,
                    e->drawing->area.row + ((y + 0.5) * pixel - e->tips.y) / e->frame.unit.y});
}

static bool is_same_cell(nav_cell a, nav_cell b) {
    return a.col == b.col && a.row == b.row;
}

static int64_t paint_hexagon_scan_line(easel *e, size_t index) {
    nav_rect area = e->drawing->area;
    for (int32_t x = 0, y = (int32_t)index; x < e->image.width; x++) {
        nav_cell cell = hexagon_at_pixel(e, x, y);
        bool is_inside = cell.col >= area.col && cell.col < area.col + area.cols &&
                         cell.row >= area.row && cell.row < area.row + area.rows;
        bool is_line = e->scale >= SMALLEST_DETAILED_SCALE &&
                       !(is_same_cell(cell, hexagon_at_pixel(e, x + 1, y)) &&
                         is_same_cell(cell, hexagon_at_pixel(e, x, y + 1)));
        colour fill = is_inside ? cell_colour(e, cell) : 0;
        raster_square(&e->image, x, y, 1, is_line ? colour_mix(fill, 0, 0.4) : fill);
    }
    return 5 * e->image.width;
}

// What lies on the cells

static nav_point to_pixels(const easel *e, nav_point at) {
    const nav_grid_def *def = nav_grid_definition(e->grid);
    nav_rect area = e->drawing->area;
    nav_point first = {area.col * (e->frame.unit.x / def->cell_size),
                       area.row * (e->frame.unit.y / def->cell_size)};
    return (nav_point){((at.x - def->origin.x) / def->cell_size - first.x) * e->scale,
                       ((at.y - def->origin.y) / def->cell_size - first.y) * e->scale};
}

static size_t count_arrows(const easel *e) {
    return e->field && e->scale >= SMALLEST_DETAILED_SCALE ? count_cells(e) : 0;
}

static int64_t paint_arrow(easel *e, size_t index) {
    nav_cell cell = cell_of(e, index);
    uint8_t direction = e->field->directions.data[field_index(e->field, cell)];
    if (direction >= NAV_DIRECTION_COUNT) return 1;
    nav_point centre = to_pixels(e, nav_grid_centre(e->grid, cell));
    nav_point way = step_vector(e->grid, cell, direction);
    nav_point tip = {centre.x + way.x * e->scale * 0.27, centre.y + way.y * e->scale * 0.27};
    colour ink = colour_mix(cell_colour(e, cell), ARROW, 0.6);
    int64_t work = 0;
    for (uint8_t turn = 3; turn <= 5; turn++) {
        double length = e->scale * (turn == 4 ? 0.54 : 0.24);
        nav_point by = nav_direction_vector(turn);
        nav_point tail = {tip.x + (way.x * by.x - way.y * by.y) * length,
                          tip.y + (way.x * by.y + way.y * by.x) * length};
        work += raster_stroke(&e->image, tip, tail, fmax(0.45, e->scale / 36.0), ink);
    }
    return work;
}

static size_t count_sided_cells(const easel *e) {
    return e->drawing->parts[PART_EXITS] ? count_cells(e) : 0;
}

static bool is_open_in_picture(const easel *e, nav_cell cell) {
    nav_rect area = e->drawing->area;
    return cell.col >= area.col && cell.col < area.col + area.cols && cell.row >= area.row &&
           cell.row < area.row + area.rows && part_value(e->drawing, PART_CELLS, cell) != 0;
}

// `side` counts from east, clockwise.
static bool is_shut(const easel *e, nav_cell cell, int side) {
    return !((int)part_value(e->drawing, PART_EXITS, cell) >> side & 1);
}

// A shut side is a thin wall if it is shut from beyond too. Otherwise a tick shows the way in.
static int64_t paint_shut_side(easel *e, nav_cell cell, int side) {
    static const int across[] = {1, 0, -1, 0}, down[] = {0, 1, 0, -1};
    nav_cell beyond = {cell.col + across[side], cell.row + down[side]};
    if (!is_open_in_picture(e, cell) || !is_open_in_picture(e, beyond)) return 1;
    nav_point centre = to_pixels(e, nav_grid_centre(e->grid, cell));
    nav_point out = {across[side] * e->scale / 2.0, down[side] * e->scale / 2.0};
    nav_point middle = {centre.x + out.x, centre.y + out.y};
    nav_point from = {middle.x - out.y, middle.y + out.x},
              to = {middle.x + out.y, middle.y - out.x};
    double radius = fmax(0.6, e->scale / 16.0);
    if (is_shut(e, beyond, (side + 2) % 4))
        return raster_stroke(&e->image, from, to, radius, THIN_WALL);
    nav_point tick = {middle.x - out.x / 2, middle.y - out.y / 2};
    return raster_stroke(&e->image, from, to, radius, ONE_WAY) +
           raster_stroke(&e->image, middle, tick, radius, ONE_WAY);
}

static int64_t paint_sides(easel *e, size_t index) {
    nav_cell cell = cell_of(e, index);
    int64_t work = 1;
    for (int side = 0; side < 4; side++)
        if (is_shut(e, cell, side)) work += paint_shut_side(e, cell, side);
    return work;
}

static size_t count_links(const easel *e) {
    return e->link_count;
}

// A following profile has no map of its own, and has the links of the first, which is "default".
static bool has_profile_drawn(const easel *e, uint32_t profiles) {
    size_t own_maps = nav_grid_statistics(e->grid).profiles;
    for (size_t i = 1; i < own_maps; i++)
        if (strcmp(nav_grid_profile(e->grid, i), e->drawing->profile) == 0)
            return profiles >> i & 1;
    return profiles & 1;
}

// On a grid of one floor, only the default profile and those that follow it have heights.
static size_t count_cells_with_heights(const easel *e) {
    bool has_heights = nav_grid_definition(e->grid)->relief.enabled &&
                       (has_profile_drawn(e, 1) || nav_grid_floor_count(e->grid) > 1);
    return has_heights && e->scale >= SMALLEST_SIDED_SCALE ? count_cells(e) : 0;
}

// Those on the cell's east and south sides.
static int64_t paint_cliffs(easel *e, size_t index) {
    nav_cell cell = cell_of(e, index);
    nav_point corner = {(cell.col - e->drawing->area.col + 1) * e->scale,
                        (cell.row - e->drawing->area.row + 1) * e->scale};
    int64_t work = 4;
    for (int south = 0; south < 2 && is_open_in_picture(e, cell); south++) {
        nav_cell beyond = {cell.col + !south, cell.row + south};
        nav_point end = {corner.x - south * e->scale, corner.y - !south * e->scale};
        if (is_open_in_picture(e, beyond) &&
            nav_floor_has_cliff(e->grid, e->drawing->floor, cell, beyond))
            work += raster_stroke(&e->image, corner, end, fmax(0.6, e->scale / 16.0), WALL);
    }
    return work;
}

static bool reaches_floor_drawn(const easel *e, const nav_link *link) {
    return shows_place(e->drawing, e->grid, link->from) ||
           shows_place(e->drawing, e->grid, link->to);
}

static nav_point link_end(const easel *e, nav_place end) {
    nav_cell cell = end.is_cell ? end.cell : nav_grid_cell_at(e->grid, end.point);
    return to_pixels(e, nav_grid_centre(e->grid, cell));
}

// A ring where the link arrives, and a dot where it only starts.
static int64_t paint_link_end(easel *e, nav_point at, bool arrives) {
    double radius = fmax(2, e->scale * 0.3);
    int64_t work = raster_stroke(&e->image, at, at, arrives ? radius : radius * 0.6, LINK);
    return arrives ? work + raster_stroke(&e->image, at, at, radius * 0.6, GROUND) : work;
}

static int64_t paint_dashes(easel *e, nav_point from, nav_point to, colour ink) {
    return raster_dashes(&e->image, from, to, fmax(0.6, e->scale / 20.0), fmax(3, e->scale / 4.0),
                         ink);
}

static int64_t paint_link(easel *e, size_t index) {
    const nav_link *link = &e->links[index];
    if (!has_profile_drawn(e, e->link_profiles[index]) || !reaches_floor_drawn(e, link)) return 1;
    nav_point from = link_end(e, link->from), to = link_end(e, link->to);
    int64_t work = paint_dashes(e, from, to, LINK);
    work += paint_link_end(e, from, link->two_way);
    return work + paint_link_end(e, to, true);
}

static size_t count_corners(const easel *e) {
    return path_corner_count(e->path);
}

static colour faded(colour ink) {
    return colour_mix(ink, WALL, 0.6);
}

// What lies on other floors is thin and faded.
static int64_t paint_leg_across_floors(easel *e, nav_place at, nav_point to, colour ink) {
    nav_point from = at.point;
    double cells = hypot(to.x - from.x, to.y - from.y) / nav_grid_definition(e->grid)->cell_size;
    int64_t work = 1;
    for (int i = 1, steps = (int)ceil(cells); i <= steps; i++) {
        nav_point before = to_pixels(e, at.point);
        step_on_ground(e->grid, &at,
                       (nav_point){from.x + (to.x - from.x) * i / steps,
                                   from.y + (to.y - from.y) * i / steps});
        bool is_shown = shows_place(e->drawing, e->grid, at);
        work += 3 * (int64_t)nav_grid_floor_count(e->grid) +
                raster_stroke(&e->image, before, to_pixels(e, at.point),
                              fmax(1, e->scale / 10.0) / (is_shown ? 1 : 2),
                              is_shown ? ink : faded(ink));
    }
    return work;
}

static int64_t paint_leg(easel *e, size_t index) {
    nav_point from = to_pixels(e, path_corner(e->grid, e->path, index ? index - 1 : 0));
    nav_point to = to_pixels(e, path_corner(e->grid, e->path, index));
    colour ink = e->path->status == NAVD__V1__PATH__STATUS__FOUND ? PATH : FAILED_PATH;
    if (index && path_takes_link(e->path, index - 1)) return paint_dashes(e, from, to, ink);
    if (index && nav_grid_floor_count(e->grid) > 1)
        return paint_leg_across_floors(e, path_place(e->grid, e->path, index - 1),
                                       path_corner(e->grid, e->path, index), ink);
    return raster_stroke(&e->image, from, to, fmax(1, e->scale / 10.0), ink);
}

static size_t count_agents(const easel *e) {
    const Navd__V1__Crowd *crowd = part_reply(e->drawing, PART_CROWD);
    return crowd ? crowd->n_ids : 0;
}

// An agent that is large enough gets a notch where it faces.
static int64_t paint_agent(easel *e, size_t index) {
    const Navd__V1__Crowd *crowd = part_reply(e->drawing, PART_CROWD);
    if (!shows_agent(e->drawing, e->grid, index)) return 1;
    const float *position = crowd->positions + 2 * index, *facing = crowd->facings + 2 * index;
    nav_point at = to_pixels(e, (nav_point){position[0], position[1]});
    double radius =
        fmax(1, crowd->radii[index] / nav_grid_definition(e->grid)->cell_size * e->scale);
    int64_t work = raster_stroke(&e->image, at, at, radius, AGENT);
    if (radius < 4) return work;
    nav_point inner = {at.x + facing[0] * radius / 2, at.y + facing[1] * radius / 2};
    nav_point rim = {at.x + facing[0] * radius * 0.8, at.y + facing[1] * radius * 0.8};
    return work + raster_stroke(&e->image, inner, rim, radius / 7, GROUND);
}

static size_t count_ends(const easel *e) {
    return e->path ? 2 : 0;
}

// An end is drawn where it was asked for, so that a picture shows why there is no path.
static int64_t paint_end(easel *e, size_t index) {
    const Navd__V1__FindPathRequest *query = e->drawing->parts[PART_PATH]->request;
    const Navd__V1__Place *given = index ? query->to : query->from;
    nav_place end;
    if (!given && !count_corners(e)) return 1;
    if (!given || !read_place("", given, &end, &(failure){0}))
        end = path_place(e->grid, e->path, count_corners(e) - 1);
    nav_point at = to_pixels(e, end.is_cell ? nav_grid_centre(e->grid, end.cell) : end.point);
    if (!(fabs(at.x) + fabs(at.y) < INT32_MAX)) return 1;
    double radius = fmax(4, e->scale * 0.3);
    if (!shows_place(e->drawing, e->grid, end))
        return raster_stroke(&e->image, at, at, radius, faded(index ? GOAL : START));
    return raster_stroke(&e->image, at, at, radius * 1.3, GROUND) +
           raster_stroke(&e->image, at, at, radius, index ? GOAL : START);
}

static const struct {
    size_t (*count)(const easel *);
    int64_t (*paint)(easel *, size_t piece); // returns about how many pixels that took
} coats[] = {
    {count_layer_values, measure_cell},
    {count_squares, paint_cell},
    {count_hexagon_scan_lines, paint_hexagon_scan_line},
    {count_arrows, paint_arrow},
    {count_cells_with_heights, paint_cliffs},
    {count_sided_cells, paint_sides},
    {count_links, paint_link},
    {count_corners, paint_leg},
    {count_agents, paint_agent},
    {count_ends, paint_end},
};

static bool gather_links(task *t, easel *e) {
    e->link_count = nav_grid_statistics(e->grid).links;
    if (!e->link_count) return true;
    e->links = task_allocate(t, e->link_count, sizeof *e->links);
    e->link_profiles = task_allocate(t, e->link_count, sizeof *e->link_profiles);
    if (!e->links || !e->link_profiles) return false;
    nav_grid_links(e->grid, e->links, e->link_profiles);
    return true;
}

static bool begin_easel(task *t) {
    call *c = t->call;
    const drawing *d = c->state;
    easel *e = t->state = task_allocate(t, 1, sizeof *e);
    if (!e) return false;
    *e = (easel){d,
                 c->grid,
                 part_reply(d, PART_FIELD),
                 part_reply(d, PART_PATH),
                 ((const Navd__V1__DrawGridRequest *)c->request)->layer,
                 .scale = d->scale,
                 .lowest = INFINITY,
                 .highest = -INFINITY,
                 .frame = grid_frame(c->grid)};
    nav_point origin = nav_grid_definition(c->grid)->origin, extent = extent_of(c->grid, d->area);
    e->tips = (nav_point){e->frame.zero.x - origin.x, e->frame.zero.y - origin.y};
    if (e->field && e->field->distances.len) e->layer = LAYER(DISTANCE);
    e->image =
        (raster){(int32_t)ceil(extent.x * e->scale), (int32_t)ceil(extent.y * e->scale), NULL};
    e->image.pixels = task_allocate(t, (size_t)e->image.width * (size_t)e->image.height, 3);
    return e->image.pixels && gather_links(t, e);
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
    if (!t->state && !begin_easel(t)) return true;
    easel *e = t->state;
    for (; e->coat < COUNT_OF(coats); e->coat++, e->piece = 0) {
        for (size_t count = coats[e->coat].count(e); e->piece < count; e->piece++) {
            if (budget <= 0) return false;
            budget -= coats[e->coat].paint(e, e->piece) * PIXEL_COST;
        }
    }
    return budget > 0 && encode(t, &e->image, budget);
}
