// A heightfield with cliffs and a slope penalty, against textbook A* and Dijkstra under the same
// rules. The textbook search gets its legal moves worked out beforehand, untimed.
#include "bench.h"

enum { SIDE = 1024, CELLS = SIDE * SIDE, PATHS = 30 };
static const float MAX_STEP = 1, PENALTY = 2;
static const int DX[8] = {1, 1, 0, -1, -1, -1, 0, 1}, DY[8] = {0, 1, 1, 1, 0, -1, -1, -1};

typedef struct {
    double total;
    int cell;
} entry;

typedef struct {
    float heights[CELLS];
    uint8_t moves[CELLS];
    double costs[CELLS];
    uint32_t seen[CELLS], generation;
    int parents[CELLS], slots[CELLS], route[CELLS], count;
    entry heap[CELLS];
} textbook;

// Rolling hills, with mesas whose north sides are ramps.
static float height_at(int x, int y) {
    double hills = 9 * sin(x * 0.021) * cos(y * 0.017) + 2 * sin(x * 0.09 + y * 0.07);
    int across = x % 97, down = (y + x / 97 * 31) % 113;
    return hills + (across < 55 && down < 70 ? fmin(down * 0.3, 6) : 0);
}

static bool is_level(const textbook *plain, int x, int y, int direction) {
    int to_x = x + DX[direction], to_y = y + DY[direction];
    return to_x >= 0 && to_y >= 0 && to_x < SIDE && to_y < SIDE &&
           fabsf(plain->heights[to_y * SIDE + to_x] - plain->heights[y * SIDE + x]) <= MAX_STEP;
}

static bool is_legal(const textbook *plain, int x, int y, int direction) {
    int a = (direction + 7) % 8, b = (direction + 1) % 8;
    if (!is_level(plain, x, y, direction)) return false;
    return direction % 2 == 0 ||
           (is_level(plain, x, y, a) && is_level(plain, x + DX[a], y + DY[a], b) &&
            is_level(plain, x, y, b) && is_level(plain, x + DX[b], y + DY[b], a));
}

static void place(textbook *plain, int at, entry item) {
    for (; at > 0 && item.total < plain->heap[(at - 1) / 2].total; at = (at - 1) / 2)
        plain->slots[(plain->heap[at] = plain->heap[(at - 1) / 2]).cell] = at;
    plain->slots[(plain->heap[at] = item).cell] = at;
}

static int pop(textbook *plain) {
    int top = plain->heap[0].cell, at = 0;
    entry last = plain->heap[--plain->count];
    for (int child; (child = 2 * at + 1) < plain->count; at = child) {
        child +=
            child + 1 < plain->count && plain->heap[child + 1].total < plain->heap[child].total;
        if (plain->heap[child].total >= last.total) break;
        plain->slots[(plain->heap[at] = plain->heap[child]).cell] = at;
    }
    plain->slots[(plain->heap[at] = last).cell] = at;
    plain->slots[top] = -1;
    return top;
}

static void relax(textbook *plain, int cell, int direction, int goal) {
    int next = cell + DY[direction] * SIDE + DX[direction];
    float climb = goal < 0 ? plain->heights[cell] - plain->heights[next]
                           : plain->heights[next] - plain->heights[cell];
    double cost =
        plain->costs[cell] + (direction % 2 ? M_SQRT2 : 1) + (climb > 0 ? PENALTY * climb : 0);
    bool known = plain->seen[next] == plain->generation;
    if (known && (plain->slots[next] < 0 || cost >= plain->costs[next])) return;
    plain->seen[next] = plain->generation;
    plain->costs[next] = cost;
    plain->parents[next] = cell;
    int dx = abs(next % SIDE - goal % SIDE), dy = abs(next / SIDE - goal / SIDE);
    double estimate = goal < 0 ? 0 : dx + dy + (M_SQRT2 - 2) * (dx < dy ? dx : dy);
    place(plain, known ? plain->slots[next] : plain->count++, (entry){cost + estimate, next});
}

// With no goal, the cost of reaching `start` from every cell.
static double search_plainly(textbook *plain, int start, int goal) {
    plain->seen[start] = ++plain->generation;
    plain->costs[start] = 0;
    plain->count = 1;
    place(plain, 0, (entry){0, start});
    while (plain->count) {
        int cell = pop(plain);
        for (int length = 0, at = cell; cell == goal && at != start; at = plain->parents[at])
            plain->route[length++] = at;
        if (cell == goal) return plain->costs[goal];
        for (int direction = 0; direction < 8; direction++)
            if (plain->moves[cell] >> direction & 1) relax(plain, cell, direction, goal);
    }
    return -1;
}

static nav_cell cell_at(int index) {
    return (nav_cell){index % SIDE, index / SIDE};
}

static void compare_paths(textbook *plain, const nav_grid *grid) {
    int from[PATHS], to[PATHS];
    double costs[PATHS];
    for (int i = 0; i < PATHS; i++) {
        from[i] = random_below(CELLS);
        to[i] = random_below(CELLS);
    }
    double slow =
        BEST_TIME(for (int i = 0; i < PATHS; i++) costs[i] = search_plainly(plain, from[i], to[i]));
    double fast = BEST_TIME(for (int i = 0; i < PATHS; i++) {
        const nav_path *path = find(grid, nav_path_defaults(), cell_at(from[i]), cell_at(to[i]));
        REQUIRE(costs[i] < 0 ? path->status == NAV_PATH_UNREACHABLE
                             : fabs(path->cost - costs[i]) <= 1e-4 * costs[i]);
    });
    report_at_least("paths, times faster than textbook A*", slow / fast, 8);
}

static void compare_fields(textbook *plain, const nav_grid *grid) {
    int goal = CELLS / 2 + SIDE / 3;
    double slow = BEST_TIME(search_plainly(plain, goal, -1));
    double fast = BEST_TIME(nav_field_release(build_field(grid, cell_at(goal))));
    nav_field *field = nav_field_result(search);
    for (int i = 0; i < CELLS; i++) {
        double expected = plain->seen[i] == plain->generation ? plain->costs[i] : -1;
        REQUIRE(fabs(nav_field_sample(field, nav_grid_centre(grid, cell_at(i)), false).distance -
                     expected) <= 1e-4 * fabs(expected));
    }
    nav_field_release(field);
    report_at_least("fields with directions, times faster than textbook Dijkstra", slow / fast, 8);
}

void bench_terrain(void) {
    printf("\nA 1024x1024 heightfield with cliffs and a slope penalty\n");
    textbook *plain = calloc(1, sizeof *plain);
    REQUIRE(plain);
    for (int i = 0; i < CELLS; i++) plain->heights[i] = height_at(i % SIDE, i / SIDE);
    for (int i = 0; i < 8 * CELLS; i++)
        plain->moves[i / 8] |= is_legal(plain, i / 8 % SIDE, i / 8 / SIDE, i % 8) << i % 8;
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = SIDE;
    def.relief.enabled = true;
    def.relief.max_step = MAX_STEP;
    def.relief.slope_penalty = PENALTY;
    run(nav_heightfield_begin(search, &def, (nav_costs){0}, plain->heights));
    nav_grid *grid = nav_grid_result(search);
    compare_paths(plain, grid);
    compare_fields(plain, grid);
    nav_grid_release(grid);
    free(plain);
}
