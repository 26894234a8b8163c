#include "hexagons.h"

static bool is_by_cols(const hex_model *model) {
    return model->def.layout == NAV_LAYOUT_HEX_ODD_COLS ||
           model->def.layout == NAV_LAYOUT_HEX_EVEN_COLS;
}

static int shift_of(const hex_model *model, int line) {
    bool shifts_odd = model->def.layout == NAV_LAYOUT_HEX_ODD_ROWS ||
                      model->def.layout == NAV_LAYOUT_HEX_ODD_COLS;
    return (line % 2 != 0) == shifts_odd;
}

nav_cell hex_cell(const hex_model *model, int index) {
    return (nav_cell){model->def.first_cell.col + index % model->def.cols,
                      model->def.first_cell.row + index / model->def.cols};
}

int hex_index(const hex_model *model, nav_cell cell) {
    int col = cell.col - model->def.first_cell.col, row = cell.row - model->def.first_cell.row;
    bool is_inside = col >= 0 && row >= 0 && col < model->def.cols && row < model->def.rows;
    return is_inside ? row * model->def.cols + col : -1;
}

float hex_cost(const hex_model *model, nav_cell cell) {
    return hex_index(model, cell) < 0 ? 0 : model->costs[hex_index(model, cell)];
}

// `along` counts cell sizes and `across` line spacings.
static nav_point moved(const hex_model *model, nav_point from, double along, double across) {
    along *= model->def.cell_size;
    across *= model->def.line_spacing;
    return is_by_cols(model) ? (nav_point){from.x + across, from.y + along}
                             : (nav_point){from.x + along, from.y + across};
}

nav_point hex_centre(const hex_model *model, nav_cell cell) {
    int line = is_by_cols(model) ? cell.col : cell.row;
    int place = is_by_cols(model) ? cell.row : cell.col;
    return moved(model, model->def.origin, place + 0.5 + 0.5 * shift_of(model, line),
                 line + 2.0 / 3);
}

static nav_point corner_of(const hex_model *model, nav_cell cell, int corner) {
    double angle = (corner + 0.5) * M_PI / 3;
    return moved(model, hex_centre(model, cell), cos(angle) / sqrt(3), sin(angle) * 2 / 3);
}

void hex_neighbours(const hex_model *model, nav_cell cell, nav_cell neighbours[6]) {
    int line = is_by_cols(model) ? cell.col : cell.row, shift = shift_of(model, line);
    const int along[] = {1, shift, shift - 1, -1, shift - 1, shift},
              across[] = {0, 1, 1, 0, -1, -1};
    for (int i = 0; i < 6; i++)
        neighbours[i] = is_by_cols(model) ? (nav_cell){cell.col + across[i], cell.row + along[i]}
                                          : (nav_cell){cell.col + along[i], cell.row + across[i]};
}

int hex_heading(const hex_model *model, nav_cell from, nav_cell to) {
    nav_cell neighbours[6];
    hex_neighbours(model, from, neighbours);
    for (int i = 0; i < 6; i++)
        if (neighbours[i].col == to.col && neighbours[i].row == to.row) return i;
    return -1;
}

// Geometry

static double turn_of(nav_point a, nav_point b, nav_point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static double gap_to_segment(nav_point point, nav_point a, nav_point b) {
    double dx = b.x - a.x, dy = b.y - a.y, squared = dx * dx + dy * dy;
    double share = squared > 0 ? ((point.x - a.x) * dx + (point.y - a.y) * dy) / squared : 0;
    share = fmin(fmax(share, 0), 1);
    return hex_length(point, (nav_point){a.x + share * dx, a.y + share * dy});
}

static bool polygon_holds(const nav_point *points, size_t count, nav_point point) {
    bool holds = false;
    for (size_t i = 0; i < count; i++) {
        nav_point a = points[i], b = points[(i + 1) % count];
        if ((a.y <= point.y) != (b.y <= point.y))
            holds ^= (turn_of(a, b, point) > 0) == (b.y > a.y);
    }
    return holds;
}

// -1 if the segment enters the hexagon.
static double gap_to_hexagon(const hex_model *model, nav_cell cell, nav_point from, nav_point to) {
    nav_point corners[6];
    for (int i = 0; i < 6; i++) corners[i] = corner_of(model, cell, i);
    if (polygon_holds(corners, 6, from)) return -1;
    double gap = INFINITY;
    for (int i = 0; i < 6; i++) {
        nav_point a = corners[i], b = corners[(i + 1) % 6];
        if (turn_of(a, b, from) * turn_of(a, b, to) < 0 &&
            turn_of(from, to, a) * turn_of(from, to, b) < 0)
            return -1;
        gap = fmin(fmin(gap, gap_to_segment(a, from, to)),
                   fmin(gap_to_segment(from, a, b), gap_to_segment(to, a, b)));
    }
    return gap;
}

double hex_wall_gap(const hex_model *model, nav_point from, nav_point to) {
    double gap = INFINITY, reach = model->def.cell_size + model->def.line_spacing;
    nav_cell first = model->def.first_cell;
    for (nav_cell cell = {0, first.row - 1}; cell.row <= first.row + model->def.rows; cell.row++)
        for (cell.col = first.col - 1; cell.col <= first.col + model->def.cols; cell.col++)
            if (hex_cost(model, cell) == 0 &&
                gap_to_segment(hex_centre(model, cell), from, to) < fmax(gap, 0) + reach)
                gap = fmin(gap, gap_to_hexagon(model, cell, from, to));
    return gap;
}

static bool polygon_covers(const hex_model *model, const nav_point *points, size_t count,
                           nav_cell cell) {
    for (size_t i = 0; i < count; i++)
        if (gap_to_segment(hex_centre(model, cell), points[i], points[(i + 1) % count]) <
                model->def.cell_size + model->def.line_spacing &&
            gap_to_hexagon(model, cell, points[i], points[(i + 1) % count]) < 0)
            return true;
    return polygon_holds(points, count, hex_centre(model, cell));
}

bool hex_covers(const hex_model *model, const nav_shape *shape, nav_cell cell) {
    if (shape->kind == NAV_SHAPE_POLYGON)
        return polygon_covers(model, shape->polygon.points, shape->polygon.count, cell);
    if (shape->kind == NAV_SHAPE_CELLS)
        return cell.col >= shape->cells.col && cell.col < shape->cells.col + shape->cells.cols &&
               cell.row >= shape->cells.row && cell.row < shape->cells.row + shape->cells.rows;
    nav_point at = {shape->circle.x, shape->circle.y};
    if (shape->kind == NAV_SHAPE_CIRCLE)
        return gap_to_hexagon(model, cell, at, at) < shape->circle.radius;
    nav_point far = {at.x + shape->rect.width, at.y + shape->rect.height};
    return polygon_covers(model, (nav_point[]){at, {far.x, at.y}, far, {at.x, far.y}}, 4, cell);
}

// Random inputs

nav_cell hex_random_cell(const hex_model *model) {
    nav_cell cell = hex_cell(model, random_between(0, model->count - 1));
    for (int i = 0; i < 3 && hex_cost(model, cell) == 0; i++)
        cell = hex_cell(model, random_between(0, model->count - 1));
    return cell;
}

nav_point hex_random_point_in(const hex_model *model, nav_cell cell) {
    int corner = random_between(0, 5);
    nav_point centre = hex_centre(model, cell), a = corner_of(model, cell, corner),
              b = corner_of(model, cell, corner + 1);
    double out = random_real(0, 0.999), share = random_real(0, 1);
    return (nav_point){centre.x + out * (a.x + share * (b.x - a.x) - centre.x),
                       centre.y + out * (a.y + share * (b.y - a.y) - centre.y)};
}

nav_shape hex_random_shape(const hex_model *model) {
    nav_cell cell = hex_random_cell(model);
    nav_point at = hex_random_point_in(model, cell);
    double size = model->def.cell_size * (one_in(4) ? 12 : 2);
    nav_point *points = scratch(6, sizeof *points);
    for (int i = 0; i < 6; i++)
        points[i] = (nav_point){at.x + random_real(-size, size), at.y + random_real(-size, size)};
    const nav_shape shapes[] = {
        {NAV_SHAPE_CELLS, .cells = {cell.col, cell.row, random_between(1, 3), 2}},
        {NAV_SHAPE_RECT, .rect = {at.x, at.y, fabs(points[0].x - at.x), fabs(points[0].y - at.y)}},
        {NAV_SHAPE_CIRCLE, .circle = {at.x, at.y, fabs(points[0].x - at.x) / 2}},
        {NAV_SHAPE_POLYGON, .polygon = {points, 3 + (size_t)(cell.col & 3)}}};
    return RANDOM_OF(shapes);
}

hex_model hex_model_create(int longest_side) {
    static const double sizes[] = {1, 0.1, 60}, spacings[] = {0, 0, 0.75, 1.4};
    hex_model model = {.def = nav_grid_defaults()};
    nav_grid_def *def = &model.def;
    def->layout = (nav_layout)random_between(1, 4);
    def->cols = random_between(1, longest_side);
    def->rows = random_between(1, longest_side);
    def->first_cell.col = random_between(-70, 70);
    def->first_cell.row = random_between(-70, 70);
    def->cell_size = RANDOM_OF(sizes);
    def->line_spacing = def->cell_size * RANDOM_OF(spacings);
    def->origin.x = def->origin.y = random_real(-9, 9);
    model.count = def->cols * def->rows;
    model.terrain = scratch((size_t)model.count, sizeof(float));
    model.costs = scratch((size_t)model.count, sizeof(float));
    double walls = one_in(2) ? random_real(0, 0.1) : random_real(0.1, 0.55);
    int dearest = one_in(2) ? 1 : 5;
    for (int i = 0; i < model.count; i++)
        model.costs[i] = model.terrain[i] =
            random_real(0, 1) < walls ? 0 : (float)random_between(1, dearest);
    FINISH(nav_grid_begin(search, def, (nav_costs){.floats = model.terrain}));
    model.grid = keep_grid(nav_grid_result(search));
    if (def->line_spacing == 0) def->line_spacing = def->cell_size * sqrt(3) / 2;
    return model;
}

static void compose(hex_model *model) {
    for (int i = 0; i < model->count; i++) {
        float highest = 0, lowest = model->terrain[i];
        for (int k = 0; k < HEX_MODEL_OBSTACLES; k++) {
            const nav_obstacle *given = &model->obstacles[k].given;
            if (!model->obstacles[k].is_there ||
                !hex_covers(model, &given->shape, hex_cell(model, i)))
                continue;
            highest = fmaxf(highest, given->cost);
            lowest = fminf(lowest, given->cost);
        }
        model->costs[i] = lowest == 0 ? 0 : highest > 0 ? highest : model->terrain[i];
    }
}

static nav_op random_op(hex_model *model) {
    static const char *const ids[] = {"a", "b", "c", "d", "e", "f"};
    static const float costs[] = {0, 0, 0, 1, 1, 3, 0.5f};
    nav_shape shape = hex_random_shape(model);
    float cost = RANDOM_OF(costs);
    int slot = random_between(0, HEX_MODEL_OBSTACLES - 1);
    if (one_in(8) && model->link_count < HEX_MODEL_LINKS) {
        nav_link link = {.id = ids[model->link_count], .cost = random_between(1, 9)};
        link.from = (nav_place){true, hex_random_cell(model), {0, 0}};
        link.to.cell = hex_random_cell(model);
        link.to.point = hex_random_point_in(model, link.to.cell);
        return (nav_op){NAV_OP_PUT_LINK, .link = model->links[model->link_count++] = link};
    }
    if (one_in(3)) {
        for (int i = 0; i < model->count; i++)
            if (hex_covers(model, &shape, hex_cell(model, i))) model->terrain[i] = cost;
        return (nav_op){NAV_OP_SET, .set = {shape, cost}};
    }
    model->obstacles[slot].is_there = !one_in(4);
    model->obstacles[slot].given = (nav_obstacle){.id = ids[slot], .shape = shape, .cost = cost};
    return model->obstacles[slot].is_there
               ? (nav_op){NAV_OP_PUT_OBSTACLE, .obstacle = model->obstacles[slot].given}
               : (nav_op){NAV_OP_REMOVE_OBSTACLE, .id = ids[slot]};
}

void hex_model_edit(hex_model *model) {
    nav_op op = random_op(model);
    FINISH(nav_edit_begin(search, model->grid, &(nav_edit){.ops = &op, .op_count = 1}));
    model->grid = keep_grid(nav_grid_retain(nav_edit_result(search)->grid));
    compose(model);
}

// Distances, by Bellman and Ford's queue over each cell and heading

enum { NO_HEADING = 6, HEADINGS };

typedef struct {
    double *costs;
    int *queue;
    bool *is_queued;
    int size, head, tail;
} relaxation;

static void offer(relaxation *all, int state, double cost) {
    if (cost >= all->costs[state] - 1e-9) return;
    all->costs[state] = cost;
    if (!all->is_queued[state]) all->queue[all->tail++ % all->size] = state;
    all->is_queued[state] = true;
}

static void offer_moves(const hex_model *model, relaxation *all, int state, bool backward,
                        double turn_cost) {
    nav_cell cell = hex_cell(model, state / HEADINGS), neighbours[6];
    hex_neighbours(model, cell, neighbours);
    for (int i = 0; i < 6; i++) {
        bool turns = state % HEADINGS != i && state % HEADINGS != NO_HEADING;
        if (hex_cost(model, neighbours[i]) > 0)
            offer(all, hex_index(model, neighbours[i]) * HEADINGS + (turn_cost > 0 ? i : 0),
                  all->costs[state] + hex_cost(model, backward ? cell : neighbours[i]) +
                      turns * turn_cost);
    }
    for (const nav_link *link = model->links; link < model->links + model->link_count; link++) {
        nav_cell from = backward ? link->to.cell : link->from.cell;
        nav_cell to = backward ? link->from.cell : link->to.cell;
        if (hex_index(model, from) == state / HEADINGS && hex_cost(model, to) > 0)
            offer(all, hex_index(model, to) * HEADINGS + NO_HEADING,
                  all->costs[state] + link->cost);
    }
}

double *hex_distances(const hex_model *model, nav_cell start, bool backward, double turn_cost) {
    size_t size = (size_t)model->count * HEADINGS;
    relaxation all = {scratch(size, sizeof(double)), scratch(size, sizeof(int)),
                      scratch(size, sizeof(bool)), .size = (int)size};
    for (size_t i = 0; i < size; i++) all.costs[i] = INFINITY;
    if (hex_cost(model, start) > 0) offer(&all, hex_index(model, start) * HEADINGS + NO_HEADING, 0);
    while (all.head < all.tail) {
        int state = all.queue[all.head++ % all.size];
        all.is_queued[state] = false;
        offer_moves(model, &all, state, backward, turn_cost);
    }
    double *least = scratch((size_t)model->count, sizeof *least);
    for (size_t i = 0; i < size; i++)
        least[i / HEADINGS] = i % HEADINGS ? fmin(least[i / HEADINGS], all.costs[i]) : all.costs[i];
    return least;
}
