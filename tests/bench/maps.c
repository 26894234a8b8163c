// Maps from files or from a generator, and the yardstick's runs on them.
#include "bench.h"

#include <glob.h>
#include <libgen.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch_folder[] = "/tmp/navd-bench-XXXXXX";
static const char *const SCRATCH_FILES[] = {"changed.map",   "changed.map.scen",  "field", "output",
                                            "generated.map", "generated.map.scen"};
enum { CHANGED_MAP = 0, GENERATED_MAP = 4, SCRATCH_FILE_COUNT = 6 };

static void scratch_path(char path[64], int file) {
    snprintf(path, 64, "%s/%s", scratch_folder, SCRATCH_FILES[file]);
}

static void remove_scratch(void) {
    char path[64];
    for (int file = 0; file < SCRATCH_FILE_COUNT; file++) {
        scratch_path(path, file);
        unlink(path);
    }
    rmdir(scratch_folder);
}

static FILE *open_scratch(char path[64], int file) {
    static bool made;
    if (!made) REQUIRE(mkdtemp(scratch_folder) && atexit(remove_scratch) == 0);
    made = true;
    scratch_path(path, file);
    FILE *opened = fopen(path, "w+");
    REQUIRE(opened);
    return opened;
}

FILE *run_program(char *const arguments[]) {
    char path[64];
    FILE *output = open_scratch(path, 3);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    pid_t child;
    int status;
    REQUIRE(posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ) == 0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    posix_spawn_file_actions_destroy(&actions);
    rewind(output);
    return output;
}

void measure_yardstick_on(map *level, int queries) {
    char scenario[sizeof level->path + 8], count[16];
    snprintf(scenario, sizeof scenario, "%s.scen", level->path);
    snprintf(count, sizeof count, "%d", queries);
    FILE *output = run_program((char *[]){YARDSTICK, "paths", level->path, scenario, count, NULL});
    level->query_count = 0;
    for (char line[128]; fgets(line, sizeof line, output);) {
        query read;
        if (sscanf(line, "%d %d %d %d %lf", &read.from.col, &read.from.row, &read.to.col,
                   &read.to.row, &read.cost) == 5)
            level->queries[level->query_count++] = read;
        else
            level->yardstick = atof(line);
    }
    fclose(output);
}

void measure_yardstick(map *level) {
    if (!level->yardstick) measure_yardstick_on(level, QUERIES);
}

double yardstick_field(const map *level, nav_cell goal, double *distances) {
    char col[16], row[16], path[64];
    snprintf(col, sizeof col, "%d", goal.col);
    snprintf(row, sizeof row, "%d", goal.row);
    FILE *field = open_scratch(path, 2);
    FILE *output = run_program((char *[]){YARDSTICK, "field", (char *)level->path, col, row,
                                          distances ? path : NULL, NULL});
    double time;
    size_t count = (size_t)level->cols * level->rows;
    REQUIRE(fscanf(output, "%lf", &time) == 1);
    REQUIRE(!distances || fread(distances, sizeof *distances, count, field) == count);
    fclose(output);
    fclose(field);
    return time;
}

uint8_t *read_costs(FILE *file, int cols, int rows) {
    uint8_t *costs = malloc((size_t)cols * rows);
    REQUIRE(costs);
    for (int i = 0; i < cols * rows; i++) {
        char mark;
        if (fscanf(file, " %c", &mark) != 1) die("a map ends early");
        costs[i] = mark >= '0' && mark <= '9' ? mark - '0' : mark == '.' || mark == 'G';
    }
    return costs;
}

static void read_map(map *level, const char *scenario) {
    snprintf(level->path, sizeof level->path, "%.*s", (int)strlen(scenario) - 5, scenario);
    const char *name = strrchr(level->path, '/') + 1;
    snprintf(level->name, sizeof level->name, "%.*s", (int)strlen(name) - 4, name);
    FILE *file = fopen(level->path, "r");
    if (!file || fscanf(file, "type %*s height %d width %d map", &level->rows, &level->cols) != 2 ||
        level->rows < 1 || level->cols < 1 || level->rows > NAV_MAX_SIDE ||
        level->cols > NAV_MAX_SIDE)
        die("a scenario file has no Moving AI map beside it");
    level->costs = read_costs(file, level->cols, level->rows);
    fclose(file);
}

map_set load_set(const char *folder, const char *only) {
    char pattern[1100], copy[1024];
    map_set set = {.maps = calloc(MAX_MAPS, sizeof(map))};
    REQUIRE(set.maps);
    snprintf(copy, sizeof copy, "%s", folder);
    snprintf(set.name, sizeof set.name, "%s", basename(copy));
    snprintf(pattern, sizeof pattern, "%s/*%s*.map.scen", folder, only);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) return set;
    if (found.gl_pathc > MAX_MAPS) die("a folder holds more than 256 maps");
    for (size_t i = 0; i < found.gl_pathc; i++) read_map(&set.maps[set.count++], found.gl_pathv[i]);
    globfree(&found);
    return set;
}

static uint64_t generator;

void seed_random(uint64_t seed) {
    generator = seed;
}

int random_below(int limit) {
    generator = generator * 6364136223846793005 + 1442695040888963407;
    return (generator >> 33) % limit;
}

nav_cell random_open_cell(const map *level) {
    for (;;) {
        int index = random_below(level->cols * level->rows);
        if (level->costs[index]) return (nav_cell){index % level->cols, index / level->cols};
    }
}

static void fill(map *level, int cols, int rows, uint8_t cost) {
    int left = random_below(level->cols), top = random_below(level->rows);
    for (int y = top; y < top + rows && y < level->rows; y++)
        for (int x = left; x < left + cols && x < level->cols; x++)
            level->costs[y * level->cols + x] = cost;
}

map generate_map(int cols, int rows, bool muddy) {
    map level = {.cols = cols, .rows = rows, .costs = malloc((size_t)cols * rows)};
    REQUIRE(level.costs);
    snprintf(level.name, sizeof level.name, "%dx%d%s", cols, rows, muddy ? "-mud" : "");
    memset(level.costs, 1, (size_t)cols * rows);
    seed_random(1);
    for (int i = muddy ? cols * rows / 600 : 0; i > 0; i--) {
        int side = 4 + random_below(16);
        fill(&level, side, side, 2 + random_below(8));
    }
    for (int i = cols * rows / 400; i > 0; i--) {
        int length = 3 + random_below(24);
        fill(&level, i % 2 ? length : 2, i % 2 ? 2 : length, 0);
    }
    return level;
}

static void save_map_as(map *level, int number) {
    char path[64];
    FILE *file = open_scratch(path, number + 1);
    fprintf(file, "version 1\n");
    for (int i = 0; i < level->query_count; i++) {
        nav_cell from = level->queries[i].from, to = level->queries[i].to;
        fprintf(file, "0 map %d %d %d %d %d %d 0\n", level->cols, level->rows, from.col, from.row,
                to.col, to.row);
    }
    fclose(file);
    file = open_scratch(level->path, number);
    fprintf(file, "type octile\nheight %d\nwidth %d\nmap\n", level->rows, level->cols);
    for (int i = 0; i < level->cols * level->rows; i++)
        fprintf(file, (i + 1) % level->cols ? "%c" : "%c\n", '0' + level->costs[i]);
    fclose(file);
    level->yardstick = 0;
}

void save_map(map *level) {
    save_map_as(level, CHANGED_MAP);
}

map_set generate_set(bool muddy) {
    map_set set = {"generated", malloc(sizeof(map)), 1};
    REQUIRE(set.maps);
    map *level = set.maps;
    for (*level = generate_map(512, 512, muddy); level->query_count < QUERIES;
         level->query_count++) {
        level->queries[level->query_count].from = random_open_cell(level);
        level->queries[level->query_count].to = random_open_cell(level);
    }
    save_map_as(level, GENERATED_MAP);
    return set;
}

map copy_map(const map *level) {
    map copy = *level;
    size_t size = (size_t)level->cols * level->rows;
    REQUIRE(copy.costs = malloc(size));
    memcpy(copy.costs, level->costs, size);
    return copy;
}

static bool read_query(FILE *file, query *read) {
    return fscanf(file, "%*d %*s %*d %*d %d %d %d %d %lf", &read->from.col, &read->from.row,
                  &read->to.col, &read->to.row, &read->cost) == 5;
}

int read_queries(const map *level, query *queries, int most) {
    char scenario[sizeof level->path + 8];
    snprintf(scenario, sizeof scenario, "%s.scen", level->path);
    FILE *file = fopen(scenario, "r");
    REQUIRE(file && fscanf(file, "version %*s") == 0);
    long first = ftell(file), total = 0;
    while (read_query(file, queries)) total++;
    REQUIRE(fseek(file, first, SEEK_SET) == 0);
    int count = 0, wanted = total < most ? total : most;
    for (long line = 0; count < wanted && read_query(file, &queries[count]); line++)
        count += line == count * total / wanted;
    fclose(file);
    return count;
}

void free_set(map_set set) {
    for (int i = 0; i < set.count; i++) free(set.maps[i].costs);
    free(set.maps);
}
