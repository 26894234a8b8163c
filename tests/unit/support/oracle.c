#include "oracle.h"

#include <float.h>

static const double SLACK = 5e-7, ROUNDING = 1e-10;

static double point_to_segment(nav_point p, nav_point a, nav_point b) {
    double dx = b.x - a.x, dy = b.y - a.y, length = dx * dx + dy * dy;
    double t = length ? fmin(1, fmax(0, ((p.x - a.x) * dx + (p.y - a.y) * dy) / length)) : 0;
    return distance_between(p, (nav_point){a.x + t * dx, a.y + t * dy});
}

static double point_to_box(nav_point p, nav_point low, nav_point high) {
    return distance_between(
        p, (nav_point){fmin(fmax(p.x, low.x), high.x), fmin(fmax(p.y, low.y), high.y)});
}

static bool is_inside(const model *map, int x, int y) {
    return x >= 0 && y >= 0 && x < map->cols && y < map->rows;
}

static float rise_of(const model *map, int x, int y, int direction) {
    int at = y * map->cols + x;
    if (!map->heights || !is_inside(map, x + STEP_X[direction], y + STEP_Y[direction])) return 0;
    return map->heights[step_index(map, at, direction)] - map->heights[at];
}

bool is_shut(const model *map, int x, int y, int direction) {
    if ((!map->exits && !map->heights) || !is_inside(map, x, y)) return false;
    if (map->exits && direction % 2 == 0 && !(map->exits[y * map->cols + x] >> direction / 2 & 1))
        return true;
    double run = map->def.cell_size * (direction % 2 ? M_SQRT2 : 1);
    float limit = (float)fmin(map->def.relief.max_step, map->def.relief.max_slope * run);
    float step = fabsf(rise_of(map, x, y, direction));
    if (!(step > limit)) return false;
    int at = y * map->cols + x;
    float sizes = fabsf(map->heights[at]) + fabsf(map->heights[step_index(map, at, direction)]);
    return step > limit + fminf(sizes * FLT_EPSILON, limit / 256);
}

// Kind 0 is the cell as a wall, 1 a thin wall on its east side, and 2 one on its south side.
static bool is_barrier(const model *map, int x, int y, int kind) {
    int direction = 2 * kind - 2;
    if (!kind) return !cost_at(map, x, y);
    return is_shut(map, x, y, direction) &&
           is_shut(map, x + STEP_X[direction], y + STEP_Y[direction], direction ^ 4);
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
            for (int kind = 0; kind < ((map)->exits || (map)->heights ? 3 : 1); kind++)            \
                if (is_barrier(map, x, y, kind))

double wall_distance(const model *map, nav_point from, nav_point to, double limit) {
    double least = limit;
    bool still = from.x == to.x && from.y == to.y;
    EACH_WALL_NEAR(map, from, to, limit) {
        nav_point low = {x + (kind == 1), y + (kind == 2)}, high = {x + 1, y + 1};
        least = fmin(least, point_to_box(from, low, high));
        if (still) continue;
        if (meets_box(from, to, low.x, low.y, high.x, high.y)) return 0;
        least = fmin(least, point_to_box(to, low, high));
        for (int i = 0; i < 4; i++)
            least = fmin(
                least, point_to_segment((nav_point){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y},
                                        from, to));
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
        if (fabs(side) < ROUNDING) side = 0;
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
        if (!kind &&
            meets_box(from, to, x - ROUNDING, y - ROUNDING, x + 1 + ROUNDING, y + 1 + ROUNDING) &&
            !cuts_corner(map, a, b, x, y))
            return false;
    }
    return true;
}

static bool has_room(const oracle *truth, nav_point from, nav_point to) {
    int size = truth->body.size;
    if (truth->radius)
        return wall_distance(truth->map, from, to, truth->radius) >= truth->radius - SLACK;
    if (!size) return point_can_sweep(truth->map, from, to);
    EACH_WALL_NEAR(truth->map, from, to, size + 1) {
        if (meets_box(from, to, x + (kind == 1) - size + 0.5 + SLACK,
                      y + (kind == 2) - size + 0.5 + SLACK, x + 1.5 - SLACK, y + 1.5 - SLACK))
            return false;
    }
    return true;
}

static bool block_is_open(const model *map, int x, int y, int size) {
    for (int i = 0; i < size * size; i++)
        for (int kind = 0; kind < 3; kind++)
            if ((kind != 1 || i % size + 1 < size) && (kind != 2 || i / size + 1 < size) &&
                is_barrier(map, x + i % size, y + i / size, kind))
                return false;
    return true;
}

// The sides that a step crosses are free. The cells beside a diagonal are open for a square of
// `size`.
static bool may_leave(const oracle *truth, int x, int y, int direction, int size) {
    const model *map = truth->map;
    if (is_shut(map, x, y, direction)) return false;
    if (direction % 2 == 0) return true;
    bool free[2], open[2];
    for (int i = 0; i < 2; i++) {
        int first = (direction + (i ? 1 : 7)) % 8, second = (direction + (i ? 7 : 1)) % 8;
        free[i] = !is_shut(map, x, y, first) &&
                  !is_shut(map, x + STEP_X[first], y + STEP_Y[first], second);
        open[i] = block_is_open(map, x + STEP_X[first], y + STEP_Y[first], size);
    }
    bool small_disc = truth->radius && truth->radius - SLACK <= 0.5;
    if (free[0] && free[1]) return true;
    if (map->def.diagonal == NAV_DIAGONAL_ALWAYS && !small_disc) return free[0] || free[1];
    return map->def.diagonal == NAV_DIAGONAL_ONE_CORNER && !small_disc &&
           ((free[0] && open[0]) || (free[1] && open[1]));
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool keeps_to_exits(const oracle *truth, nav_point from, nav_point to) {
    if (!truth->map->exits && !truth->map->heights) return true;
    double moments[1024] = {0, 1};
    int count = 2, x = floor(from.x), y = floor(from.y);
    for (int edge = floor(fmin(from.x, to.x)) + 1; edge < fmax(from.x, to.x); edge++)
        moments[count++] = (edge - from.x) / (to.x - from.x);
    for (int edge = floor(fmin(from.y, to.y)) + 1; edge < fmax(from.y, to.y); edge++)
        moments[count++] = (edge - from.y) / (to.y - from.y);
    qsort(moments, count, sizeof *moments, compare_doubles);
    for (int i = 0; i < count; i++) {
        if (i + 1 < count && moments[i + 1] - moments[i] < ROUNDING) continue;
        double t = i + 1 < count ? (moments[i] + moments[i + 1]) / 2 : 1;
        int dx = (int)floor(from.x + t * (to.x - from.x)) - x,
            dy = (int)floor(from.y + t * (to.y - from.y)) - y;
        for (int direction = 0; direction < 8; direction++)
            if (STEP_X[direction] == dx && STEP_Y[direction] == dy &&
                !may_leave(truth, x, y, direction, 1))
                return false;
        x += dx;
        y += dy;
    }
    return true;
}

bool can_sweep(const oracle *truth, nav_point from, nav_point to) {
    return has_room(truth, from, to) && keeps_to_exits(truth, from, to);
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
        has_room(truth, outside, outside) && !has_room(truth, *point, outside))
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
    if (!may_leave(truth, x, y, direction, size)) return INFINITY;
    double climb = fmax(0, rise_of(map, x, y, direction)) / map->def.cell_size;
    return (dx && dy ? M_SQRT2 : 1) * map->costs[next] + map->def.relief.slope_penalty * climb;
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

double link_cost(const oracle *truth, int from, int to) {
    double least = INFINITY;
    for (const nav_link *link = truth->map->links; link < truth->map->links + MODEL_LINKS; link++) {
        if (!link->id || !truth->stands[from] || !truth->stands[to]) continue;
        int a = index_of(truth->map, link->from.cell), b = index_of(truth->map, link->to.cell);
        if ((a == from && b == to) || (link->two_way && a == to && b == from))
            least = fmin(least, link->cost);
    }
    return least;
}

void run_dijkstra(const oracle *truth, double *costs, bool backward) {
    const model *map = truth->map;
    queued *heap = malloc((9 * (size_t)map->count + 64) * sizeof *heap);
    int count = 0;
    for (int i = 0; i < map->count; i++)
        if (costs[i] < INFINITY) enqueue(heap, &count, (queued){costs[i], i});
    while (count) {
        queued at = dequeue(heap, &count);
        for (int i = 0; map->has_links && i < 2 * MODEL_LINKS && at.cost == costs[at.index]; i++) {
            const nav_link *link = &map->links[i / 2];
            if (!link->id || index_of(map, (i % 2 ? link->to : link->from).cell) != at.index)
                continue;
            int next = index_of(map, (i % 2 ? link->from : link->to).cell);
            double cost = at.cost + (backward ? link_cost(truth, next, at.index)
                                              : link_cost(truth, at.index, next));
            if (cost < costs[next]) enqueue(heap, &count, (queued){costs[next] = cost, next});
        }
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

double cost_of_steps(const oracle *truth, const nav_path *path) {
    const nav_cell *cells = path->cells;
    const nav_path_link *link = path->links;
    double cost = 0;
    for (size_t i = 1; i < path->cell_count; i++) {
        if (link && link < path->links + path->link_count && link->leg == i - 1) {
            int from = index_of(truth->map, cells[i - 1]), to = index_of(truth->map, cells[i]);
            CHECK_EQUAL(
                index_of(truth->map, (link->reversed ? link->link->to : link->link->from).cell),
                from);
            CHECK(link->link->cost >= link_cost(truth, from, to));
            cost += link++->link->cost;
            continue;
        }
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
