// Paints what lies over the cells of a PNG picture: arrows, cliffs, thin walls, links, the path and
// agents.
#include "draw/painter.h"

static nav_point to_pixels(const painter *p, nav_point at) {
    const nav_grid_def *def = nav_grid_definition(p->grid);
    nav_rect area = p->drawing->area;
    nav_point first = {area.col * (p->frame.unit.x / def->cell_size),
                       area.row * (p->frame.unit.y / def->cell_size)};
    return (nav_point){((at.x - def->origin.x) / def->cell_size - first.x) * p->scale,
                       ((at.y - def->origin.y) / def->cell_size - first.y) * p->scale};
}

static size_t count_arrows(const painter *p) {
    return p->field && p->scale >= SMALLEST_DETAILED_SCALE ? count_cells(p) : 0;
}

static int64_t paint_arrow(painter *p, size_t index) {
    nav_cell cell = cell_of(p, index);
    uint8_t direction = p->field->directions.data[field_index(p->field, cell)];
    if (direction >= NAV_DIRECTION_COUNT) return 1;
    nav_point centre = to_pixels(p, nav_grid_centre(p->grid, cell));
    nav_point way = step_vector(p->grid, cell, direction);
    nav_point tip = {centre.x + way.x * p->scale * 0.27, centre.y + way.y * p->scale * 0.27};
    colour ink = colour_mix(cell_colour(p, cell), ARROW, 0.6);
    int64_t work = 0;
    for (uint8_t turn = 3; turn <= 5; turn++) {
        double length = p->scale * (turn == 4 ? 0.54 : 0.24);
        nav_point by = nav_direction_vector(turn);
        nav_point tail = {tip.x + (way.x * by.x - way.y * by.y) * length,
                          tip.y + (way.x * by.y + way.y * by.x) * length};
        work += raster_stroke(&p->image, tip, tail, fmax(0.45, p->scale / 36.0), ink);
    }
    return work;
}

static size_t count_sided_cells(const painter *p) {
    return p->drawing->parts[PART_EXITS] ? count_cells(p) : 0;
}

static bool is_open_in_picture(const painter *p, nav_cell cell) {
    return is_in_picture(p, cell) && part_value(p->drawing, PART_CELLS, cell) != 0;
}

// `side` counts from east, clockwise.
static bool is_shut(const painter *p, nav_cell cell, int side) {
    return !((int)part_value(p->drawing, PART_EXITS, cell) >> side & 1);
}

// A shut side is a thin wall if it is shut from beyond too. Otherwise a tick shows the way in.
static int64_t paint_shut_side(painter *p, nav_cell cell, int side) {
    static const int across[] = {1, 0, -1, 0}, down[] = {0, 1, 0, -1};
    nav_cell beyond = {cell.col + across[side], cell.row + down[side]};
    if (!is_open_in_picture(p, cell) || !is_open_in_picture(p, beyond)) return 1;
    nav_point centre = to_pixels(p, nav_grid_centre(p->grid, cell));
    nav_point out = {across[side] * p->scale / 2.0, down[side] * p->scale / 2.0};
    nav_point middle = {centre.x + out.x, centre.y + out.y};
    nav_point from = {middle.x - out.y, middle.y + out.x},
              to = {middle.x + out.y, middle.y - out.x};
    double radius = fmax(0.6, p->scale / 16.0);
    if (is_shut(p, beyond, (side + 2) % 4))
        return raster_stroke(&p->image, from, to, radius, THIN_WALL);
    nav_point tick = {middle.x - out.x / 2, middle.y - out.y / 2};
    return raster_stroke(&p->image, from, to, radius, ONE_WAY) +
           raster_stroke(&p->image, middle, tick, radius, ONE_WAY);
}

static int64_t paint_sides(painter *p, size_t index) {
    nav_cell cell = cell_of(p, index);
    int64_t work = 1;
    for (int side = 0; side < 4; side++)
        if (is_shut(p, cell, side)) work += paint_shut_side(p, cell, side);
    return work;
}

static size_t count_links(const painter *p) {
    return p->link_count;
}

// A following profile has no map of its own, and has the links of the first, which is "default".
static bool has_profile_drawn(const painter *p, uint32_t profiles) {
    size_t own_maps = nav_grid_statistics(p->grid).profiles;
    for (size_t i = 1; i < own_maps; i++)
        if (strcmp(nav_grid_profile(p->grid, i), p->drawing->profile) == 0)
            return profiles >> i & 1;
    return profiles & 1;
}

// On a grid of one floor, only the default profile and those that follow it have heights.
static size_t count_cells_with_heights(const painter *p) {
    bool has_heights = nav_grid_definition(p->grid)->relief.enabled &&
                       (has_profile_drawn(p, 1) || nav_grid_floor_count(p->grid) > 1);
    return has_heights && p->scale >= SMALLEST_SIDED_SCALE ? count_cells(p) : 0;
}

// Those on the cell's east and south sides.
static int64_t paint_cliffs(painter *p, size_t index) {
    nav_cell cell = cell_of(p, index);
    nav_point corner = {(cell.col - p->drawing->area.col + 1) * p->scale,
                        (cell.row - p->drawing->area.row + 1) * p->scale};
    int64_t work = 4;
    for (int south = 0; south < 2 && is_open_in_picture(p, cell); south++) {
        nav_cell beyond = {cell.col + !south, cell.row + south};
        nav_point end = {corner.x - south * p->scale, corner.y - !south * p->scale};
        if (is_open_in_picture(p, beyond) &&
            nav_floor_has_cliff(p->grid, p->drawing->floor, cell, beyond))
            work += raster_stroke(&p->image, corner, end, fmax(0.6, p->scale / 16.0), WALL);
    }
    return work;
}

static bool reaches_floor_drawn(const painter *p, const nav_link *link) {
    return shows_place(p->drawing, p->grid, link->from) ||
           shows_place(p->drawing, p->grid, link->to);
}

static nav_point link_end(const painter *p, nav_place end) {
    return to_pixels(p, nav_grid_centre(p->grid, cell_of_place(p->grid, end)));
}

// A ring where the link arrives, and a dot where it only starts.
static int64_t paint_link_end(painter *p, nav_point at, bool arrives) {
    double radius = fmax(2, p->scale * 0.3);
    int64_t work = raster_stroke(&p->image, at, at, arrives ? radius : radius * 0.6, LINK);
    return arrives ? work + raster_stroke(&p->image, at, at, radius * 0.6, GROUND) : work;
}

static int64_t paint_dashes(painter *p, nav_point from, nav_point to, colour ink) {
    return raster_dashes(&p->image, from, to, fmax(0.6, p->scale / 20.0), fmax(3, p->scale / 4.0),
                         ink);
}

static int64_t paint_link(painter *p, size_t index) {
    const nav_link *link = &p->links[index];
    if (!has_profile_drawn(p, p->link_profiles[index]) || !reaches_floor_drawn(p, link)) return 1;
    nav_point from = link_end(p, link->from), to = link_end(p, link->to);
    int64_t work = paint_dashes(p, from, to, LINK);
    work += paint_link_end(p, from, link->two_way);
    return work + paint_link_end(p, to, true);
}

static size_t count_corners(const painter *p) {
    return path_corner_count(p->path);
}

static colour faded(colour ink) {
    return colour_mix(ink, WALL, 0.6);
}

// What lies on other floors is thin and faded.
static int64_t paint_leg_across_floors(painter *p, nav_place at, nav_point to, colour ink) {
    nav_point from = at.point;
    double cells = hypot(to.x - from.x, to.y - from.y) / nav_grid_definition(p->grid)->cell_size;
    int64_t work = 1;
    for (int i = 1, steps = (int)ceil(cells); i <= steps; i++) {
        nav_point before = to_pixels(p, at.point);
        step_on_ground(p->grid, &at,
                       (nav_point){from.x + (to.x - from.x) * i / steps,
                                   from.y + (to.y - from.y) * i / steps});
        bool is_shown = shows_place(p->drawing, p->grid, at);
        work += 3 * (int64_t)nav_grid_floor_count(p->grid) +
                raster_stroke(&p->image, before, to_pixels(p, at.point),
                              fmax(1, p->scale / 10.0) / (is_shown ? 1 : 2),
                              is_shown ? ink : faded(ink));
    }
    return work;
}

static int64_t paint_leg(painter *p, size_t index) {
    nav_point from = to_pixels(p, path_corner(p->grid, p->path, index ? index - 1 : 0));
    nav_point to = to_pixels(p, path_corner(p->grid, p->path, index));
    colour ink = p->path->status == NAVD__V1__PATH__STATUS__FOUND ? PATH : FAILED_PATH;
    if (index && path_takes_link(p->path, index - 1)) return paint_dashes(p, from, to, ink);
    if (index && nav_grid_floor_count(p->grid) > 1)
        return paint_leg_across_floors(p, path_place(p->grid, p->path, index - 1),
                                       path_corner(p->grid, p->path, index), ink);
    return raster_stroke(&p->image, from, to, fmax(1, p->scale / 10.0), ink);
}

static size_t count_agents(const painter *p) {
    const Navd__V1__Crowd *crowd = part_reply(p->drawing, PART_CROWD);
    return crowd ? crowd->n_ids : 0;
}

// An agent that is large enough gets a notch where it faces.
static int64_t paint_agent(painter *p, size_t index) {
    const Navd__V1__Crowd *crowd = part_reply(p->drawing, PART_CROWD);
    if (!shows_agent(p->drawing, p->grid, index)) return 1;
    const float *position = crowd->positions + 2 * index, *facing = crowd->facings + 2 * index;
    nav_point at = to_pixels(p, (nav_point){position[0], position[1]});
    double radius =
        fmax(1, crowd->radii[index] / nav_grid_definition(p->grid)->cell_size * p->scale);
    int64_t work = raster_stroke(&p->image, at, at, radius, AGENT);
    if (radius < 4) return work;
    nav_point inner = {at.x + facing[0] * radius / 2, at.y + facing[1] * radius / 2};
    nav_point rim = {at.x + facing[0] * radius * 0.8, at.y + facing[1] * radius * 0.8};
    return work + raster_stroke(&p->image, inner, rim, radius / 7, GROUND);
}

static size_t count_ends(const painter *p) {
    return p->path ? 2 : 0;
}

// An end is drawn where it was asked for, so that a picture shows why there is no path.
static int64_t paint_end(painter *p, size_t index) {
    const Navd__V1__FindPathRequest *query = p->drawing->parts[PART_PATH]->request;
    const Navd__V1__Place *given = index ? query->to : query->from;
    nav_place end;
    if (!given && !count_corners(p)) return 1;
    if (!given || !read_place("", given, &end, &(failure){0}))
        end = path_place(p->grid, p->path, count_corners(p) - 1);
    nav_point at = to_pixels(p, end.is_cell ? nav_grid_centre(p->grid, end.cell) : end.point);
    if (!(fabs(at.x) + fabs(at.y) < INT32_MAX)) return 1;
    double radius = fmax(4, p->scale * 0.3);
    if (!shows_place(p->drawing, p->grid, end))
        return raster_stroke(&p->image, at, at, radius, faded(index ? GOAL : START));
    return raster_stroke(&p->image, at, at, radius * 1.3, GROUND) +
           raster_stroke(&p->image, at, at, radius, index ? GOAL : START);
}

const paint_pass arrows_pass = {count_arrows, paint_arrow};
const paint_pass cliffs_pass = {count_cells_with_heights, paint_cliffs};
const paint_pass sides_pass = {count_sided_cells, paint_sides};
const paint_pass links_pass = {count_links, paint_link};
const paint_pass path_pass = {count_corners, paint_leg};
const paint_pass agents_pass = {count_agents, paint_agent};
const paint_pass path_ends_pass = {count_ends, paint_end};
