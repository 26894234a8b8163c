// Paths and fields on hexagons, against textbook A* and Dijkstra with a binary heap. The cells are
// those of the square maps, with odd rows shifted.
#include "bench.h"

enum { SIDE = 512, PATHS = 100 };

typedef struct {
    double total, cost;
    int cell;
} entry;

typedef struct {
    const map *level;
    double *costs;
    unsigned *stamps, stamp; // a cell's cost counts only if it has the current stamp
    entry *heap;
    int count;
} textbook;

// Ties go to the entry nearer to the goal.
static bool precedes(entry a, entry b) {
    return a.total < b.total || (a.total == b.total && a.cost > b.cost);
}

static void push(textbook *book, entry added) {
    int at = book->count++;
    for (; at && precedes(added, book->heap[(at - 1) / 2]); at = (at - 1) / 2)
        book->heap[at] = book->heap[(at - 1) / 2];
    book->heap[at] = added;
}

static entry pop(textbook *book) {
    entry top = book->heap[0], last = book->heap[--book->count];
    int at = 0;
    for (int child; (child = 2 * at + 1) < book->count; at = child) {
        child += child + 1 < book->count && precedes(book->heap[child + 1], book->heap[child]);
        if (!precedes(book->heap[child], last)) break;
        book->heap[at] = book->heap[child];
    }
    book->heap[at] = last;
    return top;
}

static int steps_between(nav_cell a, nav_cell b) {
    int down = b.row - a.row, along = (b.col - b.row / 2) - (a.col - a.row / 2);
    return (abs(down) + abs(along) + abs(down + along)) / 2;
}

// The cost from `first` to `goal`, or -1. With no goal it finds every cell's cost to `first`.
static double run_textbook(textbook *book, nav_cell first, const nav_cell *goal) {
    static const int DOWN[] = {0, 0, 1, 1, -1, -1};
    static const int ALONG[2][6] = {{1, -1, 0, -1, 0, -1}, {1, -1, 1, 0, 1, 0}};
    const map *level = book->level;
    int start = first.row * level->cols + first.col;
    book->count = 0;
    book->stamps[start] = ++book->stamp;
    book->costs[start] = 0;
    push(book, (entry){0, 0, start});
    while (book->count) {
        entry top = pop(book);
        if (top.cost > book->costs[top.cell]) continue;
        nav_cell at = {top.cell % level->cols, top.cell / level->cols};
        if (goal && at.col == goal->col && at.row == goal->row) return top.cost;
        for (int i = 0; i < 6; i++) {
            nav_cell to = {at.col + ALONG[at.row & 1][i], at.row + DOWN[i]};
            if (to.col < 0 || to.row < 0 || to.col >= level->cols || to.row >= level->rows)
                continue;
            int next = to.row * level->cols + to.col;
            double cost = top.cost + level->costs[goal ? next : top.cell];
            if (!level->costs[next] ||
                (book->stamps[next] == book->stamp && book->costs[next] <= cost))
                continue;
            book->stamps[next] = book->stamp;
            book->costs[next] = cost;
            push(book, (entry){cost + (goal ? steps_between(to, *goal) : 0), cost, next});
        }
    }
    return -1;
}

static double compare_paths(textbook *book, const nav_grid *grid) {
    query queries[PATHS];
    for (query *each = queries; each < queries + PATHS;) {
        each->from = random_open_cell(book->level);
        each->to = random_open_cell(book->level);
        each->cost = run_textbook(book, each->from, &each->to);
        if (each->cost < 0) continue;
        REQUIRE(find(grid, nav_path_defaults(), each->from, each->to)->cost == each->cost);
        each++;
    }
    double plain = BEST_TIME(for (int i = 0; i < PATHS; i++)
                                 run_textbook(book, queries[i].from, &queries[i].to)) /
                   PATHS;
    double time = time_queries(grid, nav_path_defaults(), queries, PATHS);
    printf(" %11.1f %8.1f %6.1f", plain, time, plain / time);
    return plain / time;
}

static double compare_fields(textbook *book, const nav_grid *grid) {
    const map *level = book->level;
    nav_cell goal =
        level->query_count ? level->queries[level->query_count - 1].to : random_open_cell(level);
    double plain = BEST_TIME(run_textbook(book, goal, NULL)), time = time_field(grid, goal);
    nav_field *field = build_field(grid, goal);
    for (int i = 0; i < level->cols * level->rows; i++) {
        float distance;
        nav_field_read(field, (nav_rect){i % level->cols, i / level->cols, 1, 1}, NULL, &distance);
        REQUIRE(distance == (book->stamps[i] == book->stamp ? book->costs[i] : -1));
    }
    nav_field_release(field);
    printf(" %12.1f %8.1f %6.1f\n", plain, time, plain / time);
    return plain / time;
}

static void compare_on(const map *level, mean *paths, mean *fields) {
    size_t cells = (size_t)level->cols * level->rows;
    textbook book = {level, malloc(cells * sizeof(double)), calloc(cells, sizeof(unsigned)),
                     .heap = malloc(6 * cells * sizeof(entry))};
    REQUIRE(book.costs && book.stamps && book.heap);
    nav_grid_def def = nav_grid_defaults();
    def.cols = level->cols;
    def.rows = level->rows;
    def.layout = NAV_LAYOUT_HEX_ODD_ROWS;
    run(nav_grid_begin(search, &def, (nav_costs){.bytes = level->costs}));
    nav_grid *grid = nav_grid_result(search);
    seed_random(1);
    printf("  %-24s", level->name);
    add_to_mean(paths, compare_paths(&book, grid));
    add_to_mean(fields, compare_fields(&book, grid));
    nav_grid_release(grid);
    free(book.costs);
    free(book.stamps);
    free(book.heap);
}

void bench_hexagons(map_set *set) {
    printf("\nHexagons on %-14s %11s %8s %6s %12s %8s %6s\n", set->name, "A* us", "path us",
           "ratio", "Dijkstra us", "field us", "ratio");
    mean paths = {0}, fields = {0};
    for (const map *level = set->maps; level < set->maps + set->count; level++)
        if (level->cols == SIDE && level->rows == SIDE) compare_on(level, &paths, &fields);
    if (!paths.count) return;
    report_speed("paths on 512x512 hexagons, times faster than textbook A*", geometric(paths), 10);
    report_speed("fields on them, times faster than textbook Dijkstra", geometric(fields), 10);
}
