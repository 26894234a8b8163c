#include "model.h"

enum { PLAIN, ONE_COST, BYTES, FRACTIONS, EXTREMES };

static float random_cost(int style) {
    static const float extremes[] = {0.01f, 0.3f, 1, 777.7f, 10000};
    switch (style) {
    case PLAIN: return 1;
    case ONE_COST: return 2.7f;
    case BYTES: return random_between(1, 9);
    case FRACTIONS: return random_real(0.2, 6);
    default: return RANDOM_OF(extremes);
    }
}

static int random_side(int max_side) {
    static const int edges[] = {1, 2, 15, 16, 17, 31, 33, 63, 64, 65, 127, 128, 129};
    int side = RANDOM_OF(edges);
    return side <= max_side && one_in(3) ? side : random_between(max_side / 3, max_side);
}

static void fill_patch(model *map, int side, float cost, int one_cell_in) {
    int left = random_between(-2, map->cols), top = random_between(-2, map->rows);
    int width = one_in(3) ? 1 : random_between(1, side),
        height = one_in(3) ? 1 : random_between(1, side);
    for (int y = top < 0 ? 0 : top; y < top + height && y < map->rows; y++)
        for (int x = left < 0 ? 0 : left; x < left + width && x < map->cols; x++)
            if (one_in(one_cell_in)) map->terrain[y * map->cols + x] = cost;
}

// Passages one cell wide, with some loops. The more they run one way, the fewer junctions there
// are.
static void carve_maze(model *map) {
    int odds = random_between(2, 60), northward_odds = random_between(2, 8);
    for (int y = 0; y < map->rows; y++)
        for (int x = 0; x < map->cols; x++) {
            if (x % 2 == 0 || y % 2 == 0) continue;
            bool northward = one_in(northward_odds);
            map->terrain[y * map->cols + x] = 0;
            if (!one_in(odds)) map->terrain[(y - northward) * map->cols + x - !northward] = 0;
        }
}

// Mostly open maps go to jump point search, and cluttered or weighted ones to the sweeps.
static void fill_terrain(model *map, bool is_maze) {
    float ground = map->cost_style == ONE_COST ? random_cost(ONE_COST) : 1;
    bool noisy = one_in(6), cluttered = one_in(5);
    for (int i = 0; i < map->count; i++)
        map->terrain[i] = noisy ? random_cost(map->cost_style) : ground;
    for (int i = map->count / 150; i >= 0; i--)
        fill_patch(map, 14, random_cost(map->cost_style), 1);
    if (is_maze || one_in(6)) {
        carve_maze(map);
        return;
    }
    for (int i = random_between(0, map->count / 250 + 1); i > 0; i--)
        fill_patch(map, one_in(3) ? 60 : 10, 0, 1);
    for (int i = random_between(0, map->count / 1500 + 1); i > 0; i--) fill_patch(map, 10, 0, 3);
    for (int i = 0, odds = random_between(3, 12); cluttered && i < map->count; i++)
        if (one_in(odds)) map->terrain[i] = 0;
}

static void compose(model *map) {
    for (int i = 0; i < map->count; i++) {
        bool blocked = map->terrain[i] == 0 ||
                       (map->heights && !(map->heights[i] >= map->def.relief.min_height));
        float highest = 0;
        for (int k = 0; k < MODEL_OBSTACLES; k++) {
            if (!map->obstacles[k].covers || !map->obstacles[k].covers[i]) continue;
            blocked |= map->obstacles[k].cost == 0;
            highest = fmaxf(highest, map->obstacles[k].cost);
        }
        map->costs[i] = blocked ? 0 : highest > 0 ? highest : map->terrain[i];
    }
}

static model create_model(int max_side, int cost_style, bool is_maze) {
    static const double sizes[] = {1, 1, 0.1, 0.37, 16, 1000.003};
    model map = {.def = nav_grid_defaults(), .cost_style = cost_style};
    map.def.cols = map.cols = random_side(max_side);
    map.def.rows = map.rows = random_side(max_side);
    map.count = map.cols * map.rows;
    map.def.diagonal =
        one_in(3) ? NAV_DIAGONAL_NO_CORNER_CUTTING : (nav_diagonal)random_between(0, 3);
    map.def.cell_size = RANDOM_OF(sizes);
    if (one_in(2)) map.def.first_cell.col = random_between(-300, 100);
    if (one_in(2)) map.def.first_cell.row = random_between(-300, 100);
    if (one_in(2)) map.def.origin.x = random_real(-50, 50);
    if (one_in(2)) map.def.origin.y = random_real(-50, 50);
    map.terrain = scratch(map.count, sizeof(float));
    map.costs = scratch(map.count, sizeof(float));
    fill_terrain(&map, is_maze);
    compose(&map);
    FINISH(nav_grid_begin(search, &map.def, (nav_costs){.floats = map.terrain}));
    map.grid = keep_grid(nav_grid_result(search));
    return map;
}

model random_model(int max_side) {
    static const int styles[] = {PLAIN, PLAIN, PLAIN, ONE_COST, BYTES, BYTES, FRACTIONS, EXTREMES};
    return create_model(max_side, RANDOM_OF(styles), false);
}

model random_maze(int max_side) {
    static const int styles[] = {PLAIN, PLAIN, BYTES, FRACTIONS, EXTREMES};
    return create_model(max_side, RANDOM_OF(styles), true);
}

model random_plain_model(int max_side) {
    model map;
    do map = create_model(max_side, PLAIN, false);
    while (map.def.diagonal != NAV_DIAGONAL_NO_CORNER_CUTTING);
    return map;
}

static float random_height(const model *map, int x, int y) {
    double hills = sin(x * 0.21) + cos(y * 0.13 + x * 0.05),
           mesa = (x / 19 + y / 23) % 4 == 1 && y % 23 > 3;
    return one_in(900)
               ? NAN
               : (hills + 3 * mesa + (one_in(60) ? random_real(0, 0.6) : 0)) * map->def.cell_size;
}

static void raise_relief(model *map) {
    nav_relief *relief = &map->def.relief;
    relief->enabled = true;
    if (one_in(2))
        relief->max_step = 0.7 * map->def.cell_size;
    else if (!one_in(4))
        relief->max_slope = 0.6;
    if (!one_in(3)) relief->slope_penalty = one_in(8) ? 100 : random_real(0.5, 4);
    if (one_in(2)) relief->min_height = -1.7 * map->def.cell_size;
    map->heights = scratch(map->count, sizeof(float));
    for (int i = 0; i < map->count; i++)
        map->heights[i] = random_height(map, i % map->cols, i / map->cols);
    compose(map);
    FINISH(nav_heightfield_begin(search, &map->def, (nav_costs){.floats = map->terrain},
                                 map->heights));
    map->grid = keep_grid(nav_grid_result(search));
}

model random_world(int max_side) {
    model map = random_model(max_side);
    if (one_in(2)) return map;
    if (one_in(3)) raise_relief(&map);
    if (one_in(2)) map.exits = memset(scratch(map.count, 1), NAV_EXIT_ALL, map.count);
    map.has_links = one_in(2);
    map.has_one_ways = !one_in(3);
    for (int i = 0; i < 6; i++) edit_randomly(&map);
    return map;
}

model copy_model(const model *map) {
    model copy = *map;
    copy.terrain =
        memcpy(scratch(map->count, sizeof(float)), map->terrain, map->count * sizeof(float));
    copy.costs = memcpy(scratch(map->count, sizeof(float)), map->costs, map->count * sizeof(float));
    if (map->exits) copy.exits = memcpy(scratch(map->count, 1), map->exits, map->count);
    if (map->heights)
        copy.heights =
            memcpy(scratch(map->count, sizeof(float)), map->heights, map->count * sizeof(float));
    return copy;
}

int index_of(const model *map, nav_cell cell) {
    int x = cell.col - map->def.first_cell.col, y = cell.row - map->def.first_cell.row;
    CHECK(x >= 0 && y >= 0 && x < map->cols && y < map->rows);
    return y * map->cols + x;
}

nav_point in_world(const model *map, nav_point point) {
    return (nav_point){map->def.origin.x + (point.x + map->def.first_cell.col) * map->def.cell_size,
                       map->def.origin.y +
                           (point.y + map->def.first_cell.row) * map->def.cell_size};
}

static double tidied(double value) {
    return fabs(value * 16 - round(value * 16)) < 1e-9 ? round(value * 16) / 16 : value;
}

nav_point in_model(const model *map, nav_point world) {
    return (nav_point){
        tidied((world.x - map->def.origin.x) / map->def.cell_size - map->def.first_cell.col),
        tidied((world.y - map->def.origin.y) / map->def.cell_size - map->def.first_cell.row)};
}

// Often on a cell's edge or centre.
static double random_length(double low, double high) {
    double length = random_real(low, high);
    return one_in(2) ? round(2 * length) / 2 : length;
}

// Its corners go round a centre, so it does not cross itself, but it need not be convex.
static nav_shape random_polygon(const model *map, nav_point centre, double size) {
    static const nav_point spokes[] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                       {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    nav_point *corners = scratch(COUNT(spokes), sizeof *corners);
    size_t count = 0;
    for (size_t i = 0; i < COUNT(spokes); i++) {
        double reach = random_length(0.5, size);
        if (i % 2 == 0 || one_in(2))
            corners[count++] = in_world(
                map, (nav_point){centre.x + reach * spokes[i].x, centre.y + reach * spokes[i].y});
    }
    return (nav_shape){.kind = NAV_SHAPE_POLYGON, .polygon = {corners, count}};
}

nav_shape random_shape(const model *map) {
    double size = one_in(8) ? 40 : 4, unit = map->def.cell_size;
    nav_point at = {random_length(-3, map->cols + 1), 0};
    at.y = random_length(-3, map->rows + 1);
    nav_point world = in_world(map, at);
    double width = random_length(0, size), height = random_length(0, size);
    switch (random_between(0, 3)) {
    case 0:
        return block_shape(map->def.first_cell.col + (int)at.x, map->def.first_cell.row + (int)at.y,
                           width + 1, height + 1);
    case 1:
        return (nav_shape){.kind = NAV_SHAPE_RECT,
                           .rect = {world.x, world.y, width * unit, height * unit}};
    case 2:
        return (nav_shape){.kind = NAV_SHAPE_CIRCLE, .circle = {world.x, world.y, width * unit}};
    default: return random_polygon(map, at, size);
    }
}

// Keeps the part of a polygon where `a x + b y + c` is not negative.
static int clip(const nav_point *from, int count, double a, double b, double c, nav_point *to) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        nav_point p = from[i], q = from[(i + 1) % count];
        double side_p = a * p.x + b * p.y + c, side_q = a * q.x + b * q.y + c;
        if (side_p >= 0) to[kept++] = p;
        if ((side_p >= 0) == (side_q >= 0)) continue;
        double t = side_p / (side_p - side_q);
        to[kept++] = (nav_point){p.x + t * (q.x - p.x), p.y + t * (q.y - p.y)};
    }
    return kept;
}

static bool polygon_covers(const model *map, const nav_point *corners, int count, int x, int y) {
    nav_point a[64], b[64];
    for (int i = 0; i < count; i++) {
        a[i] = in_model(map, corners[i]);
        a[i] = (nav_point){a[i].x - x, a[i].y - y};
    }
    count = clip(b, clip(a, count, 1, 0, 0, b), -1, 0, 1, a);
    count = clip(b, clip(a, count, 0, 1, 0, b), 0, -1, 1, a);
    double area = 0;
    for (int i = 0; i < count; i++)
        area += a[i].x * a[(i + 1) % count].y - a[i].y * a[(i + 1) % count].x;
    return fabs(area) > 1e-13;
}

bool shape_covers(const model *map, const nav_shape *shape, int x, int y) {
    if (shape->kind == NAV_SHAPE_CELLS) {
        int col = x + map->def.first_cell.col - shape->cells.col,
            row = y + map->def.first_cell.row - shape->cells.row;
        return col >= 0 && row >= 0 && col < shape->cells.cols && row < shape->cells.rows;
    }
    if (shape->kind == NAV_SHAPE_POLYGON)
        return polygon_covers(map, shape->polygon.points, shape->polygon.count, x, y);
    if (shape->kind == NAV_SHAPE_RECT) {
        nav_point low = in_model(map, (nav_point){shape->rect.x, shape->rect.y});
        nav_point high = in_model(map, (nav_point){shape->rect.x + shape->rect.width,
                                                   shape->rect.y + shape->rect.height});
        return fmax(low.x, x) < fmin(high.x, x + 1) && fmax(low.y, y) < fmin(high.y, y + 1);
    }
    nav_point centre = in_model(map, (nav_point){shape->circle.x, shape->circle.y});
    return hypot(centre.x - fmin(fmax(centre.x, x), x + 1),
                 centre.y - fmin(fmax(centre.y, y), y + 1)) <
           shape->circle.radius / map->def.cell_size - 1e-10;
}

static const char *const IDS[MODEL_OBSTACLES] = {"0", "1", "2", "3", "4", "5"};

static nav_op random_patch(const model *map) {
    nav_rect area = {map->def.first_cell.col, map->def.first_cell.row};
    area.col += random_between(-3, map->cols);
    area.row += random_between(-3, map->rows);
    area.cols = random_between(1, 9);
    area.rows = random_between(1, 9);
    float *floats = scratch(area.cols * area.rows, sizeof *floats);
    uint8_t *bytes = scratch(area.cols * area.rows, 1);
    bool as_bytes = map->cost_style == BYTES || map->cost_style == PLAIN;
    for (int i = 0; i < area.cols * area.rows; i++)
        floats[i] = one_in(4) ? 0 : random_cost(map->cost_style);
    for (int i = 0; as_bytes && i < area.cols * area.rows; i++) bytes[i] = floats[i];
    return (nav_op){.kind = NAV_OP_PATCH,
                    .patch = {area, {as_bytes ? bytes : NULL, as_bytes ? NULL : floats}}};
}

static nav_op random_link(const model *map) {
    nav_link link = {RANDOM_OF(IDS), place_of(map, random_between(0, map->count - 1))};
    link.to = place_of(map, random_between(0, map->count - 1));
    link.cost = one_in(5) ? 0 : random_real(0, one_in(20) ? 1e6 : 30);
    link.two_way = !map->has_one_ways || one_in(2);
    return one_in(5) ? (nav_op){.kind = NAV_OP_REMOVE_LINK, .id = link.id}
                     : (nav_op){.kind = NAV_OP_PUT_LINK, .link = link};
}

// A fence, shut from both sides, or with one-way cells any sides at all.
static nav_op random_exits(const model *map) {
    if (map->has_one_ways && one_in(2)) {
        nav_shape shape = random_shape(map);
        return (nav_op){
            .kind = NAV_OP_SET_EXITS,
            .exits = {shape, one_in(2) ? 15 ^ 1 << random_between(0, 3) : random_between(0, 15)}};
    }
    bool upright = one_in(2);
    int length = random_between(1, 40);
    nav_cell at = cell_of(map, random_between(0, map->count - 1));
    uint8_t *sides = scratch(2 * length, 1);
    for (int i = 0; i < 2 * length; i++)
        sides[i] = 15 ^ (upright      ? (i % 2 ? NAV_EXIT_WEST : NAV_EXIT_EAST)
                         : i < length ? NAV_EXIT_SOUTH
                                      : NAV_EXIT_NORTH);
    return (nav_op){
        .kind = NAV_OP_PATCH_EXITS,
        .patch = {{at.col, at.row, upright ? 2 : length, upright ? length : 2}, {sides}}};
}

static nav_op random_heights(const model *map) {
    nav_rect area = random_patch(map).patch.area;
    float *heights = scratch(area.cols * area.rows, sizeof *heights),
          lift = random_real(-1, 1) * map->def.cell_size;
    for (int i = 0; i < area.cols * area.rows; i++)
        heights[i] = lift + random_height(map, i % area.cols, i / area.cols);
    return (nav_op){.kind = NAV_OP_PATCH_HEIGHTS, .patch = {area, {.floats = heights}}};
}

model random_flat_world(int max_side) {
    model map = create_model(max_side, one_in(2) ? PLAIN : ONE_COST, false);
    if (one_in(3)) map.exits = memset(scratch(map.count, 1), NAV_EXIT_ALL, map.count);
    map.has_links = one_in(2);
    for (int i = 0; i < 10 && (map.exits || map.has_links); i++) {
        nav_op op =
            map.exits && (!map.has_links || one_in(2)) ? random_exits(&map) : random_link(&map);
        if (op.kind == NAV_OP_PUT_LINK) op.link.two_way = !one_in(3);
        apply_op(&map, &op);
        map.grid = edited(map.grid, op);
    }
    return map;
}

nav_op random_op(const model *map) {
    if (map->has_links && one_in(3)) return random_link(map);
    if (map->exits && one_in(2)) return random_exits(map);
    if (map->heights && one_in(3)) return random_heights(map);
    int style = one_in(15) ? FRACTIONS : map->cost_style, choice = random_between(0, 19);
    float cost = one_in(2) ? 0 : random_cost(style);
    const char *id = RANDOM_OF(IDS);
    if (choice < 4) return set_op(random_shape(map), cost);
    if (choice < 6) return random_patch(map);
    if (choice < 15) return obstacle_op(id, random_shape(map), cost);
    return choice < 19 ? remove_op(id) : (nav_op){.kind = NAV_OP_CLEAR_OBSTACLES};
}

static void apply_to_cell(model *map, const nav_op *op, int i) {
    int x = i % map->cols, y = i / map->cols;
    if (op->kind == NAV_OP_SET && shape_covers(map, &op->set.shape, x, y))
        map->terrain[i] = op->set.cost;
    if (op->kind == NAV_OP_PUT_OBSTACLE)
        map->obstacles[atoi(op->obstacle.id)].covers[i] =
            shape_covers(map, &op->obstacle.shape, x, y);
    if (op->kind == NAV_OP_SET_EXITS && shape_covers(map, &op->exits.shape, x, y))
        map->exits[i] = op->exits.sides;
    bool is_patch = op->kind == NAV_OP_PATCH || op->kind == NAV_OP_PATCH_EXITS ||
                    op->kind == NAV_OP_PATCH_HEIGHTS;
    if (!is_patch || !shape_covers(map, &(nav_shape){.cells = op->patch.area}, x, y)) return;
    nav_cell cell = cell_of(map, i);
    int from =
        (cell.row - op->patch.area.row) * op->patch.area.cols + cell.col - op->patch.area.col;
    float value = op->patch.costs.bytes ? op->patch.costs.bytes[from]
                                        : ((const float *)op->patch.costs.floats)[from];
    if (op->kind == NAV_OP_PATCH_EXITS)
        map->exits[i] = value;
    else
        (op->kind == NAV_OP_PATCH ? map->terrain : map->heights)[i] = value;
}

void apply_op(model *map, const nav_op *op) {
    if (op->kind == NAV_OP_PUT_OBSTACLE) {
        map->obstacles[atoi(op->obstacle.id)].covers = scratch(map->count, sizeof(bool));
        map->obstacles[atoi(op->obstacle.id)].cost = op->obstacle.cost;
    }
    if (op->kind == NAV_OP_REMOVE_OBSTACLE) map->obstacles[atoi(op->id)].covers = NULL;
    if (op->kind == NAV_OP_PUT_LINK) map->links[atoi(op->link.id)] = op->link;
    if (op->kind == NAV_OP_REMOVE_LINK) map->links[atoi(op->id)].id = NULL;
    if (op->kind == NAV_OP_CLEAR_OBSTACLES) memset(map->obstacles, 0, sizeof map->obstacles);
    for (int i = 0; i < map->count; i++) apply_to_cell(map, op, i);
    compose(map);
}

void put_random_wall(model *map) {
    nav_cell cell = cell_of(map, random_between(0, map->count - 1));
    nav_op op = set_op(block_shape(cell.col, cell.row, random_between(1, 6), random_between(1, 6)),
                       one_in(4));
    apply_op(map, &op);
    map->grid = edited(map->grid, op);
}

void edit_randomly(model *map) {
    nav_op ops[3];
    int count = random_between(1, 3);
    for (int i = 0; i < count; i++) {
        ops[i] = random_op(map);
        apply_op(map, &ops[i]);
    }
    map->grid = edited_by(map->grid, ops, count);
}

nav_body random_body(const model *map) {
    static const double radii[] = {0.2, 0.5, 0.6, 0.69, 0.75, 1, 1, 1.2, 1.5, 2, 2.3};
    if (one_in(3)) return (nav_body){0};
    if (one_in(4)) return SQUARE(random_between(1, 4));
    return DISC((one_in(4) ? random_real(0.1, one_in(4) ? 8 : 2.5) : RANDOM_OF(radii)) *
                map->def.cell_size);
}

double tolerance_of(const model *map, double cost) {
    float first = 0;
    if (map->heights || map->has_links)
        return cost * 1e-4 + (map->has_links ? 3e-4 * nav_grid_statistics(map->grid).min_cost : 0);
    for (int i = 0; i < map->count; i++) {
        if (first && map->costs[i] && map->costs[i] != first) return cost * 1e-4;
        if (!first) first = map->costs[i];
    }
    return cost * 1e-6;
}
