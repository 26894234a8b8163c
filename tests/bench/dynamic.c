// Runs of patches and queries from the Grid-Based Path Planning Competition's dynamic track.
#include "bench.h"

#include <glob.h>

enum { MAX_COMMANDS = 100000 };

typedef struct {
    int cols, rows;
    uint8_t *costs;
} patch;

// The patches between two queries make one edit, as those of one tick would.
typedef struct {
    const nav_op *ops;
    size_t op_count;
    query asked;
    nav_grid *grid; // that it is asked on
} turn;

typedef struct {
    int cols, rows, patch_count, turn_count;
    patch *patches;
    nav_op ops[MAX_COMMANDS];
    turn turns[MAX_COMMANDS];
} match;

static void read_patches(match *game, const char *scenario) {
    char path[1024];
    snprintf(path, sizeof path, "%.*s.patch", (int)strlen(scenario) - 5, scenario);
    FILE *file = fopen(path, "r");
    REQUIRE(file && fscanf(file, "type patch patches %d", &game->patch_count) == 1);
    REQUIRE(game->patches = calloc(game->patch_count, sizeof(patch)));
    for (patch *each = game->patches; each < game->patches + game->patch_count; each++) {
        REQUIRE(fscanf(file, " patch %*d height %d width %d map", &each->rows, &each->cols) == 2);
        each->costs = read_costs(file, each->cols, each->rows);
    }
    fclose(file);
}

static void read_commands(match *game, const char *scenario) {
    FILE *file = fopen(scenario, "r");
    REQUIRE(file && fscanf(file, "version 2 height %d width %d", &game->rows, &game->cols) == 2);
    nav_op *first = game->ops, *next = first;
    for (char line[256]; fgets(line, sizeof line, file);) {
        REQUIRE(next < game->ops + MAX_COMMANDS && game->turn_count < MAX_COMMANDS);
        int number, col, row;
        query asked;
        if (sscanf(line, "P %*d %d %d %d", &number, &col, &row) == 3) {
            REQUIRE(number >= 0 && number < game->patch_count);
            const patch *pasted = &game->patches[number];
            *next++ = (nav_op){NAV_OP_PATCH,
                               .patch = {{col, row, pasted->cols, pasted->rows}, {pasted->costs}}};
        } else if (sscanf(line, "Q %*d %d %d %d %d %lf", &asked.from.col, &asked.from.row,
                          &asked.to.col, &asked.to.row, &asked.cost) == 5) {
            game->turns[game->turn_count++] = (turn){first, next - first, asked};
            first = next;
        }
    }
    fclose(file);
}

static void ask(const nav_grid *grid, const query *asked) {
    const nav_path *path = find(grid, nav_path_defaults(), asked->from, asked->to);
    REQUIRE(asked->cost < 0 ? path->status != NAV_PATH_FOUND
                            : fabs(path->cost - asked->cost) <= 1e-6 * asked->cost);
}

// Starts from open ground, so nothing that an earlier pass derived is left.
static void play(match *game, bool keep_grids) {
    nav_grid *grid = grid_of(&(map){.cols = game->cols, .rows = game->rows});
    for (turn *each = game->turns; each < game->turns + game->turn_count; each++) {
        if (each->op_count) apply(&grid, (nav_edit){each->ops, each->op_count});
        ask(grid, &each->asked);
        if (keep_grids) each->grid = nav_grid_retain(grid);
    }
    nav_grid_release(grid);
}

static double measure_run(const char *scenario) {
    match *game = calloc(1, sizeof *game);
    REQUIRE(game);
    read_patches(game, scenario);
    read_commands(game, scenario);
    play(game, true);
    double whole = INFINITY, alone = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        whole = fmin(whole, TIME(play(game, false)));
        alone = fmin(alone, TIME(for (int i = 0; i < game->turn_count; i++)
                                     ask(game->turns[i].grid, &game->turns[i].asked)));
    }
    printf("  %-40s %10.1f %10.1f %8.2f\n", strrchr(scenario, '/') + 1, whole / 1000, alone / 1000,
           whole / alone);
    for (int i = 0; i < game->turn_count; i++) nav_grid_release(game->turns[i].grid);
    for (int i = 0; i < game->patch_count; i++) free(game->patches[i].costs);
    free(game->patches);
    free(game);
    return whole / alone;
}

int bench_dynamic(const char *folder) {
    char pattern[1100];
    snprintf(pattern, sizeof pattern, "%s/*.patch", folder);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) return 0;
    printf("\n%-42s %10s %10s %8s\n", "Dynamic runs", "whole ms", "queries ms", "ratio");
    double worst = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        snprintf(pattern, sizeof pattern, "%.*s.scen", (int)strlen(path) - 6, path);
        worst = fmax(worst, measure_run(pattern));
    }
    report_at_most("a run with its edits, over its queries on finished revisions", worst, 1.3);
    int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}
