#include "oracle.h"

static const double SLACK = 5e-7;

static double point_to_segment(nav_point p, nav_point a, nav_point b) {
    double dx = b.x - a.x, dy = b.y - a.y, length = dx * dx + dy * dy;
    double t = length ? fmin(1, fmax(0, ((p.x - a.x) * dx + (p.y - a.y) * dy) / length)) : 0;
    return distance_between(p, (nav_point){a.x + t * dx, a.y + t * dy});
}

static double point_to_cell(nav_point p, int x, int y) {
    return distance_between(p, (nav_point){fmin(fmax(p.x, x), x + 1), fmin(fmax(p.y, y), y + 1)});
}

static double side_of(nav_point a, nav_point b, double x, double y) {
    return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
}

bool meets_box(nav_point a, nav_point b, double x0, double y0, double x1, double y1) {
    if (fmax(a.x, b.x) < x0 || fmin(a.x, b.x) > x1 || fmax(a.y, b.y) < y0 || fmin(a.y, b.y) > y1)
        return false;
    int left = 0, right = 0;
    for (int i = 0; i < 4; i++) {
        double side = side_of(a, b, i & 1 ? x1 : x0, i & 2 ? y1 : y0);
        left += side < 0;
        right += side > 0;
    }
    return left < 4 && right < 4;
}

#define EACH_WALL_NEAR(map, a, b, margin)                                                          \
    for (int y = floor(fmin((a).y, (b).y) - (margin)), y_end = fmax((a).y, (b).y) + (margin);      \
         y <= y_end; y++)                                                                          \
        for (int x = floor(fmin((a).x, (b).x) - (margin)), x_end = fmax((a).x, (b).x) + (margin);  \
             x <= x_end; x++)                                                                      \
            if (!cost_at(map, x, y))

double wall_distance(const model *map, nav_point from, nav_point to, double limit) {
    double least = limit;
    bool still = from.x == to.x && from.y == to.y;
    EACH_WALL_NEAR(map, from, to, limit) {
        least = fmin(least, point_to_cell(from, x, y));
        if (still) continue;
        if (meets_box(from, to, x, y, x + 1, y + 1)) return 0;
        least = fmin(least, point_to_cell(to, x, y));
        for (int i = 0; i < 4; i++)
            least = fmin(least, point_to_segment((nav_point){x + (i & 1), y + (i >> 1)}, from, to));
    }
    return least;
}

static bool rule_allows(nav_diagonal rule, bool one_side, bool other_side) {
    if (rule == NAV_DIAGONAL_NO_CORNER_CUTTING) return one_side && other_side;
    return rule == NAV_DIAGONAL_ONE_CORNER ? one_side || other_side : rule == NAV_DIAGONAL_ALWAYS;
}

// Whether a line that touches a wall does so only at one corner, which the rule lets it cut.
static bool cuts_corner(const model *map, nav_point a, nav_point b, int x, int y) {
    int left = 0, right = 0, corner = 0;
    for (int i = 0; i < 4; i++) {
        double side = side_of(a, b, x + (i & 1), y + (i >> 1));
        left += side < 0;
        right += side > 0;
        if (side == 0) corner = i;
    }
    bool across = cost_at(map, x + (corner & 1 ? 1 : -1), y + (corner & 2 ? 1 : -1));
    return (left == 3 && !right) || (right == 3 && !left)
               ? rule_allows(map->def.diagonal, false, across)
               : false;
}

static bool point_can_sweep(const model *map, nav_point a, nav_point b) {
    const double t = 0x1p-20; // leaves out the two ends, exactly
    nav_point from = {a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)},
              to = {b.x - t * (b.x - a.x), b.y - t * (b.y - a.y)};
    if (a.x == b.x && a.y == b.y) return cost_at(map, floor(a.x), floor(a.y));
    EACH_WALL_NEAR(map, a, b, 1) {
        if (meets_box(from, to, x, y, x + 1, y + 1) && !cuts_corner(map, a, b, x, y)) return false;
    }
    return true;
}

bool can_sweep(const oracle *truth, nav_point from, nav_point to) {
    int size = truth->body.size;
    if (truth->radius)
        return wall_distance(truth->map, from, to, truth->radius) >= truth->radius - SLACK;
    if (!size) return point_can_sweep(truth->map, from, to);
    EACH_WALL_NEAR(truth->map, from, to, size + 1) {
        if (meets_box(from, to, x - size + 0.5 + SLACK, y - size + 0.5 + SLACK, x + 1.5 - SLACK,
                      y + 1.5 - SLACK))
            return false;
    }
    return true;
}

static bool block_is_open(const model *map, int x, int y, int size) {
    for (int i = 0; i < size * size; i++)
        if (!cost_at(map, x + i % size, y + i / size)) return false;
    return true;
}

static bool place_disc(const oracle *truth, nav_point *point) {
    static const int order[8] = {0, 2, 4, 6, 1, 3, 5, 7};
    nav_point centre = *point;
    double most = wall_distance(truth->map, centre, centre, truth->radius + 1);
    if (most >= truth->radius - SLACK || most < truth->radius - 1)
        return most >= truth->radius - SLACK;
    for (int i = 0; i < 8; i++) {
        nav_point at = {centre.x + STEP_X[order[i]] / 2.0, centre.y + STEP_Y[order[i]] / 2.0};
        double room = wall_distance(truth->map, at, at, truth->radius + 1);
        if (room > most) *point = at;
        most = fmax(most, room);
    }
    nav_point aside = {centre.y - point->y, point->x - centre.x}; // a quarter turn on
    nav_point corner = {point->x + aside.x, point->y + aside.y},
              outside = {centre.x + 2 * aside.x, centre.y + 2 * aside.y};
    if (most == 1 && !aside.x != !aside.y && wall_distance(truth->map, corner, corner, 2) == 1 &&
        can_sweep(truth, outside, outside) && !can_sweep(truth, *point, outside))
        *point = corner;
    if (most < truth->radius - SLACK) *point = centre;
    return most >= truth->radius - SLACK;
}

static double step_cost(const oracle *truth, int index, int direction) {
    const model *map = truth->map;
    int x = index % map->cols, y = index / map->cols, dx = STEP_X[direction],
        dy = STEP_Y[direction];
    int size = truth->body.size ? truth->body.size : 1, next = step_index(map, index, direction);
    if (!truth->stands[index] || !cost_at(map, x + dx, y + dy) || !truth->stands[next])
        return INFINITY;
    if (dx && dy &&
        !rule_allows(map->def.diagonal, block_is_open(map, x + dx, y, size),
                     block_is_open(map, x, y + dy, size)))
        return INFINITY;
    if (truth->radius && !can_sweep(truth, truth->points[index], truth->points[next]))
        return INFINITY;
    return (dx && dy ? M_SQRT2 : 1) * map->costs[next];
}

oracle oracle_for(const model *map, nav_body body) {
    oracle truth = {map,
                    body,
                    body.has_radius ? body.radius / map->def.cell_size : 0,
                    scratch(map->count, sizeof(bool)),
                    scratch(map->count, sizeof(nav_point)),
                    scratch(8 * map->count, sizeof(double))};
    for (int i = 0; i < map->count; i++) {
        truth.points[i] = centre_at(map, i);
        truth.stands[i] =
            block_is_open(map, i % map->cols, i / map->cols, body.size ? body.size : 1) &&
            (!truth.radius || place_disc(&truth, &truth.points[i]));
    }
    for (int i = 0; i < 8 * map->count; i++) truth.steps[i] = step_cost(&truth, i / 8, i % 8);
    return truth;
}

typedef struct {
    double cost;
    int index;
} queued;

static void enqueue(queued *heap, int *count, queued entry) {
    int at = ++*count;
    for (; at > 1 && heap[at / 2].cost > entry.cost; at /= 2) heap[at] = heap[at / 2];
    heap[at] = entry;
}

static queued dequeue(queued *heap, int *count) {
    queued top = heap[1], last = heap[(*count)--];
    int at = 1;
    for (int child; (child = 2 * at) <= *count; at = child) {
        if (child < *count && heap[child + 1].cost < heap[child].cost) child++;
        if (heap[child].cost >= last.cost) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return top;
}

void run_dijkstra(const oracle *truth, double *costs, bool backward) {
    const model *map = truth->map;
    queued *heap = malloc((9 * (size_t)map->count + 64) * sizeof *heap);
    int count = 0;
    for (int i = 0; i < map->count; i++)
        if (costs[i] < INFINITY) enqueue(heap, &count, (queued){costs[i], i});
    while (count) {
        queued at = dequeue(heap, &count);
        for (int direction = 0; direction < 8 && at.cost == costs[at.index]; direction++) {
            if (!cost_at(map, at.index % map->cols + STEP_X[direction],
                         at.index / map->cols + STEP_Y[direction]))
                continue;
            int next = step_index(map, at.index, direction);
            double cost =
                at.cost +
                truth->steps[backward ? 8 * next + (direction ^ 4) : 8 * at.index + direction];
            if (cost < costs[next]) enqueue(heap, &count, (queued){costs[next] = cost, next});
        }
    }
    free(heap);
}

double *unreached_costs(const model *map) {
    double *costs = scratch(map->count, sizeof *costs);
    for (int i = 0; i < map->count; i++) costs[i] = INFINITY;
    return costs;
}

double *costs_from(const oracle *truth, int start) {
    double *costs = unreached_costs(truth->map);
    if (truth->stands[start]) costs[start] = 0;
    run_dijkstra(truth, costs, false);
    return costs;
}

double cost_of_steps(const oracle *truth, const nav_cell *cells, size_t count) {
    double cost = 0;
    for (size_t i = 1; i < count; i++) {
        int direction = 0;
        while (direction < 8 && (cells[i].col - cells[i - 1].col != STEP_X[direction] ||
                                 cells[i].row - cells[i - 1].row != STEP_Y[direction]))
            direction++;
        CHECK(direction < 8);
        cost += truth->steps[8 * index_of(truth->map, cells[i - 1]) + direction];
    }
    CHECK(cost < INFINITY);
    return cost;
}

int random_spot(const oracle *truth) {
    int index = random_between(0, truth->map->count - 1);
    for (int tries = one_in(10) ? 0 : 20; tries && !truth->stands[index]; tries--)
        index = random_between(0, truth->map->count - 1);
    return index;
}

nav_point random_point_in(const model *map, int index) {
    nav_point point = centre_at(map, index);
    point.x += random_between(-8, 7) / 16.0;
    point.y += random_between(-8, 7) / 16.0;
    return point;
}
