#include "building.h"

#include "oracle.h"

enum { STOREY = 10 };

building empty_building(int cols, int rows) {
    nav_cell first = {random_between(-100, 100), random_between(-100, 100)};
    return (building){cols, rows, first, scratch(6 * MAX_BOXES, sizeof(float))};
}

void add_box(building *b, int x, int y, int cols, int rows, float bottom, float top) {
    CHECK(b->box_count < MAX_BOXES);
    x += b->first.col;
    y += b->first.row;
    memcpy(b->boxes + 6 * b->box_count++, (float[]){x, bottom, y, x + cols, top, y + rows},
           6 * sizeof(float));
}

// A slab with an opening over the stairs that lead up to it.
static void add_storey(building *b, float level) {
    int width = random_between(1, 9), tread = random_between(1, 2), length = tread * (STOREY - 1);
    int x = random_between(2, b->cols - length - 2), y = random_between(0, b->rows - width);
    bool rises_west = one_in(2);
    for (int i = 0; i < STOREY - 1; i++) {
        float top = level - STOREY + (rises_west ? STOREY - 1 - i : i + 1);
        add_box(b, x + i * tread, y, tread, width, top - 0.5f, top);
    }
    if (y) add_box(b, 0, 0, b->cols, y, level - 1, level);
    if (y + width < b->rows)
        add_box(b, 0, y + width, b->cols, b->rows - y - width, level - 1, level);
    add_box(b, 0, y, x, width, level - 1, level);
    add_box(b, x + length, y, b->cols - x - length, width, level - 1, level);
}

building random_storeys(int storeys) {
    building b = empty_building(random_between(24, 80), random_between(12, 70));
    add_box(&b, 0, 0, b.cols, b.rows, -1, 0);
    for (int storey = 0; storey < storeys; storey++) {
        float level = storey * STOREY;
        if (storey) add_storey(&b, level);
        for (int walls = random_between(0, 6); walls; walls--) {
            bool runs_east = one_in(2);
            add_box(&b, random_between(0, b.cols - 1), random_between(0, b.rows - 1),
                    runs_east ? random_between(1, 20) : 1, runs_east ? 1 : random_between(1, 20),
                    level, level + (one_in(4) ? 1 : STOREY - 1));
        }
    }
    return b;
}

building spiral_stair(int turns, int post_radius, int width) {
    int reach = post_radius + width;
    building b = empty_building(2 * reach, 2 * reach);
    double handedness = one_in(2) ? 1 : -1, start = random_real(0, 2 * M_PI);
    for (int i = 0; i < b.cols * b.rows; i++) {
        int col = i % b.cols, row = i / b.cols;
        double x = col + 0.5 - reach, y = row + 0.5 - reach;
        if (hypot(x, y) < post_radius || hypot(x, y) > reach) continue;
        double part = fmod(handedness * atan2(y, x) + start + 2 * M_PI, 2 * M_PI) / (2 * M_PI);
        for (int turn = 0; turn < turns; turn++) {
            float top = round((turn + part) * STOREY * 8) / 8;
            add_box(&b, col, row, 1, 1, top - 0.5f, top);
        }
    }
    return b;
}

building random_building(void) {
    if (one_in(3))
        return spiral_stair(random_between(2, 5), random_between(2, 6), random_between(2, 12));
    return random_storeys(random_between(2, 5));
}

static building ramp_with_pillars(const nav_cell *pillars, size_t count, bool is_hollow) {
    building b = empty_building(120, 64);
    b.first = (nav_cell){0};
    add_box(&b, 0, 0, 120, 64, -1, 0);
    for (int x = 0; x < 120; x++)
        add_box(&b, x, 0, 1, 60, is_hollow ? x / 4.0f - 0.5f : -1, x / 4.0f);
    for (size_t i = 0; i < count; i++) add_box(&b, pillars[i].col, pillars[i].row, 2, 2, 0, 99);
    return b;
}

void random_ramps(nav_cell *pillars, size_t count, const nav_grid **with_seam,
                  const nav_grid **without) {
    for (size_t i = 0; i < count; i++)
        pillars[i] = (nav_cell){random_between(20, 100), random_between(0, 58)};
    building hollow = ramp_with_pillars(pillars, count, true),
             whole = ramp_with_pillars(pillars, count, false);
    *with_seam = grid_of_building(&hollow);
    *without = grid_of_building(&whole);
}

static nav_cell cell_of_span(const building *b, int span) {
    return (nav_cell){b->first.col + span / MAX_STACKED % b->cols,
                      b->first.row + span / MAX_STACKED / b->cols};
}

int span_near(const building *b, nav_cell cell, float height) {
    int x = cell.col - b->first.col, y = cell.row - b->first.row;
    for (int i = 0; x >= 0 && y >= 0 && x < b->cols && y < b->rows && i < MAX_STACKED; i++)
        if (fabsf(b->heights[(y * b->cols + x) * MAX_STACKED + i] - height) <= 1)
            return (y * b->cols + x) * MAX_STACKED + i;
    return -1;
}

static int span_beside(const building *b, int span, int direction) {
    nav_cell cell = cell_of_span(b, span);
    return span_near(b, (nav_cell){cell.col + STEP_X[direction], cell.row + STEP_Y[direction]},
                     b->heights[span]);
}

static void list_spans(building *b, int first_span) {
    nav_cell cell = cell_of_span(b, first_span);
    const float *over[8 * MAX_STACKED];
    int count = 0, span = first_span;
    for (const float *box = b->boxes; box < b->boxes + 6 * b->box_count; box += 6)
        if (cell.col >= box[0] && cell.col < box[3] && cell.row >= box[2] && cell.row < box[5])
            over[count++] = box;
    for (int i = 0; i < count; i++) {
        float top = over[i][4], ceiling = INFINITY;
        for (int k = 0; k < count; k++)
            if (over[k][4] > top) ceiling = fminf(ceiling, over[k][1]);
        if (ceiling - top < AGENT_HEIGHT || span_near(b, cell, top) >= 0) continue;
        b->heights[span] = top;
        b->ceilings[span] = ceiling;
        b->costs[span++] = 1;
    }
}

// Ground from which a step up would hit the ceiling is none.
static void drop_cramped_spans(building *b) {
    for (int span = 0; span < span_count(b); span++)
        for (int direction = 0; b->costs[span] > 0 && direction < 8; direction += 2) {
            int next = span_beside(b, span, direction);
            if (next >= 0 && b->ceilings[span] - b->heights[next] < AGENT_HEIGHT)
                b->costs[span] = 0;
        }
    for (int span = 0; span < span_count(b); span++)
        if (b->costs[span] == 0) b->heights[span] = NAN;
}

nav_grid *grid_of_building(building *b) {
    b->heights = scratch(span_count(b), sizeof(float));
    b->ceilings = scratch(span_count(b), sizeof(float));
    b->costs = scratch(span_count(b), sizeof(float));
    for (int span = 0; span < span_count(b); span++) b->heights[span] = NAN;
    for (int span = 0; span < span_count(b); span += MAX_STACKED) list_spans(b, span);
    drop_cramped_spans(b);
    nav_grid_def def = nav_grid_defaults();
    def.cols = b->cols;
    def.rows = b->rows;
    def.first_cell = b->first;
    def.relief.enabled = true;
    def.relief.max_step = 1;
    FINISH(nav_solid_begin(search, &(nav_mesh){.boxes = b->boxes, .box_count = b->box_count},
                           nav_mesh_defaults(), AGENT_HEIGHT, &def));
    nav_floors floors = *nav_solid_result(search);
    floors.blocks = memcpy(scratch(floors.block_count, sizeof(nav_floor_block)), floors.blocks,
                           floors.block_count * sizeof(nav_floor_block));
    FINISH(nav_floors_begin(search, &def, &floors));
    return keep_grid(nav_grid_result(search));
}

int random_span(const building *b) {
    for (;;) {
        int span = random_between(0, span_count(b) - 1);
        if (b->costs[span] > 0) return span;
    }
}

nav_place place_of_span(const building *b, int span) {
    nav_cell cell = cell_of_span(b, span);
    return nav_place_at_height(CELL(cell.col, cell.row), b->heights[span]);
}

static int open_beside(const building *b, int span, int direction) {
    int next = span < 0 ? -1 : span_beside(b, span, direction % 8);
    return next >= 0 && b->costs[next] > 0 ? next : -1;
}

// A diagonal step needs both ways round its corner.
int span_after_step(const building *b, int span, int direction) {
    int next = open_beside(b, span, direction);
    if (direction % 2 == 0) return next;
    bool is_free = open_beside(b, open_beside(b, span, direction - 1), direction + 1) == next &&
                   open_beside(b, open_beside(b, span, direction + 1), direction - 1) == next;
    return is_free ? next : -1;
}

double *span_costs_from(const building *b, int start) {
    int count = span_count(b), *queue = scratch(count, sizeof *queue);
    bool *is_queued = scratch(count, sizeof *is_queued);
    double *costs = scratch(count, sizeof *costs);
    for (int span = 0; span < count; span++) costs[span] = INFINITY;
    costs[queue[0] = start] = 0;
    for (int head = 0, tail = 1; head != tail; head = (head + 1) % count) {
        int span = queue[head];
        is_queued[span] = false;
        for (int direction = 0; direction < 8; direction++) {
            int next = span_after_step(b, span, direction);
            double cost =
                next < 0 ? 0 : costs[span] + b->costs[next] * (direction % 2 ? M_SQRT2 : 1);
            if (next < 0 || cost >= costs[next] - 1e-9) continue;
            costs[next] = cost;
            if (is_queued[next]) continue;
            is_queued[queue[tail] = next] = true;
            tail = (tail + 1) % count;
        }
    }
    return costs;
}

static nav_cell cell_at(nav_point a, nav_point b, double share) {
    return (nav_cell){floor(a.x + share * (b.x - a.x)), floor(a.y + share * (b.y - a.y))};
}

// Samples may skip the corner of a cell, so a diagonal step may go by way of either side.
static int walk_to(const building *b, int span, nav_cell next) {
    nav_cell at = cell_of_span(b, span);
    nav_cell sides[] = {{next.col, at.row}, {at.col, next.row}};
    for (int i = 0; i < 2; i++) {
        int side = span_near(b, sides[i], b->heights[span]);
        int end = side < 0 || b->costs[side] == 0 ? -1 : span_near(b, next, b->heights[side]);
        if (end >= 0 && b->costs[end] > 0) return end;
    }
    return -1;
}

bool stays_on_spans(const building *b, const nav_path *path) {
    int span = span_near(b, cell_at(path->points[0], path->points[0], 0), path->heights[0]);
    for (size_t i = 1; i < path->point_count; i++) {
        nav_point from = path->points[i - 1], to = path->points[i];
        int samples = 16 * (int)distance_between(from, to) + 17;
        for (int k = 1; k <= samples && span >= 0; k++)
            span = walk_to(b, span, cell_at(from, to, fmin((k + 0.37) / samples, 1)));
        if (span < 0 || fabsf(b->heights[span] - path->heights[i]) > 1) return false;
    }
    return true;
}
