// Any-angle fields: how far they point from the true way, and what they cost over plain ones.
#include "bench.h"

enum { SAMPLES = 1000, MAX_CORNERS = 12000 };

// A point just off a convex corner of a wall, or the goal.
typedef struct {
    nav_point at;
    int slant;     // the sign of x times y of the way that the corner faces; 0 for the goal
    double length; // of the shortest line to the goal
} vertex;

static bool is_wall(const map *level, int col, int row) {
    return !level->costs[row * level->cols + col];
}

// Returns how many there are, which may be more than it lists.
static int list_vertices(const map *level, nav_cell goal, vertex *vertices) {
    int count = 0;
    vertices[count++] = (vertex){{goal.col + 0.5, goal.row + 0.5}};
    for (int y = 1; y < level->rows; y++)
        for (int x = 1; x < level->cols; x++) {
            int walls = 0, dx = 0, dy = 0;
            for (int i = 0; i < 4; i++) {
                if (!is_wall(level, x - (i & 1), y - (i >> 1))) continue;
                walls++;
                dx = i & 1 ? 1 : -1;
                dy = i >> 1 ? 1 : -1;
            }
            if (walls == 1 && count++ < MAX_CORNERS)
                vertices[count - 1] = (vertex){{x + dx * 1e-5, y + dy * 1e-5}, dx * dy, INFINITY};
        }
    return count;
}

// The length by way of `via`, if that is less than `best` and the line is clear and only grazes it.
static double length_via(const nav_grid *grid, vertex from, const vertex *via, double best) {
    double dx = via->at.x - from.at.x, dy = via->at.y - from.at.y;
    if (dx * dy * via->slant > 0.5 || dx * dy * from.slant > 0.5) return best;
    double length = via->length + sqrt(dx * dx + dy * dy);
    if (length >= best) return best;
    run(nav_sight_begin(search, grid, &(nav_sight_query){(nav_point[]){from.at, via->at}, 1}));
    return nav_sight_result(search)->clear ? length : best;
}

// Dijkstra's algorithm over the visibility graph. It leaves the vertices in order of length.
static void find_lengths(const nav_grid *grid, vertex *vertices, int count) {
    for (int done = 0; done + 1 < count && isfinite(vertices[done].length); done++) {
        int nearest = done + 1;
        for (int i = done + 1; i < count; i++) {
            vertices[i].length = length_via(grid, vertices[i], &vertices[done], vertices[i].length);
            if (vertices[i].length < vertices[nearest].length) nearest = i;
        }
        vertex next = vertices[nearest];
        vertices[nearest] = vertices[done + 1];
        vertices[done + 1] = next;
    }
}

static double degrees_between(nav_point a, nav_point b) {
    return fabs(atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y)) * 180 / M_PI;
}

// The mean error of each field's smooth samples. False if the map has too many corners to know.
static bool measure_errors(const map *level, nav_cell goal, nav_field *const fields[2],
                           double errors[2]) {
    static vertex vertices[MAX_CORNERS];
    const nav_grid *grid = nav_field_grid(fields[0]);
    nav_grid_stats stats = nav_grid_statistics(grid);
    int count = list_vertices(level, goal, vertices);
    if (count > MAX_CORNERS || stats.min_cost != stats.max_cost) return false;
    find_lengths(grid, vertices, count);
    seed_random(1);
    for (int done = 0; done < SAMPLES;) {
        nav_cell cell = random_open_cell(level);
        vertex from = {{cell.col + 0.5, cell.row + 0.5}, 0, INFINITY};
        if (nav_field_sample(fields[0], from.at, false).distance <= 0) continue;
        nav_point way = {0};
        for (const vertex *via = vertices; via < vertices + count; via++) {
            double length = length_via(grid, from, via, from.length);
            if (length < from.length)
                way = (nav_point){via->at.x - from.at.x, via->at.y - from.at.y};
            from.length = length;
        }
        for (int i = 0; i < 2; i++)
            errors[i] +=
                degrees_between(way, nav_field_sample(fields[i], from.at, true).direction) /
                SAMPLES;
        done++;
    }
    return true;
}

void bench_any_angle(map_set *set) {
    printf("\nAny-angle fields on %-16s %8s %8s %14s %10s\n", set->name, "build", "repair",
           "degrees off", "plain");
    mean builds = {0}, repairs = {0};
    double sum = 0, known = 0;
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        measure_yardstick(level);
        nav_grid *grid = grid_of(level);
        nav_cell goal = level->queries[level->query_count / 2].to;
        nav_field *fields[2];
        double build[2], repair[2], errors[2] = {0};
        for (int any_angle = 0; any_angle < 2; any_angle++) {
            nav_goal only = {nav_place_cell(goal.col, goal.row)};
            nav_field_def def = {.goals = &only, .goal_count = 1, .any_angle = any_angle};
            build[any_angle] = BEST_TIME(run(nav_field_begin(search, grid, &def)),
                                         nav_search_reset(search, SIZE_MAX));
            run(nav_field_begin(search, grid, &def));
            fields[any_angle] = nav_field_result(search);
            repair[any_angle] = time_repairs(level, fields[any_angle]).median;
        }
        printf("  %-34s %8.2f %8.2f", level->name, add_to_mean(&builds, build[1] / build[0]),
               add_to_mean(&repairs, repair[1] / repair[0]));
        if (measure_errors(level, goal, fields, errors)) {
            printf(" %14.2f %10.2f", errors[1], errors[0]);
            sum += errors[1];
            known++;
        }
        printf("\n");
        for (int i = 0; i < 2; i++) nav_field_release(fields[i]);
        nav_grid_release(grid);
    }
    report_at_most("an any-angle field's build, over a plain one's", geometric(builds), 3);
    report_at_most("its median repair, over a plain one's", geometric(repairs), 3);
    if (known) report_at_most("its error in direction, in degrees", sum / known, 3);
}
