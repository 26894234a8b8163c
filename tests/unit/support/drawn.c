#include "drawn.h"

static float cost_of(char mark) {
    if (mark >= '0' && mark <= '9') return mark - '0';
    return mark == '.' ? 1 : mark == 'r' ? 0.25f : mark == 'm' ? 9 : 0;
}

nav_grid *drawn_with(const char *rows, nav_grid_def def) {
    float *costs = scratch(strlen(rows), sizeof *costs);
    int count = 0;
    for (const char *mark = rows; *mark; mark++)
        if (*mark != '/') costs[count++] = cost_of(*mark);
    def.cols = strcspn(rows, "/");
    def.rows = count / def.cols;
    CHECK_EQUAL(count % def.cols, 0);
    FINISH(nav_grid_begin(search, &def, (nav_costs){.floats = costs}));
    return keep_grid(nav_grid_result(search));
}

nav_grid *drawn_under(const char *rows, nav_diagonal rule) {
    nav_grid_def def = nav_grid_defaults();
    def.diagonal = rule;
    return drawn_with(rows, def);
}

nav_grid *drawn(const char *rows) {
    return drawn_with(rows, nav_grid_defaults());
}

nav_grid *open_grid(int cols, int rows) {
    nav_grid_def def = nav_grid_defaults();
    def.cols = cols;
    def.rows = rows;
    FINISH(nav_grid_begin(search, &def, (nav_costs){0}));
    return keep_grid(nav_grid_result(search));
}

nav_shape block_shape(int col, int row, int cols, int rows) {
    return (nav_shape){.kind = NAV_SHAPE_CELLS, .cells = {col, row, cols, rows}};
}

nav_op set_op(nav_shape shape, float cost) {
    return (nav_op){.kind = NAV_OP_SET, .set = {shape, cost}};
}

nav_op obstacle_op(const char *id, nav_shape shape, float cost) {
    return (nav_op){.kind = NAV_OP_PUT_OBSTACLE, .obstacle = {id, shape, cost}};
}

nav_op remove_op(const char *id) {
    return (nav_op){.kind = NAV_OP_REMOVE_OBSTACLE, .id = id};
}

nav_grid *edited_by(const nav_grid *grid, const nav_op *ops, size_t count) {
    FINISH(nav_edit_begin(search, grid, &(nav_edit){.ops = ops, .op_count = count}));
    return keep_grid(nav_grid_retain(nav_edit_result(search)->grid));
}

nav_grid *edited(const nav_grid *grid, nav_op op) {
    return edited_by(grid, &op, 1);
}

nav_grid *baked_by(const nav_grid *grid, nav_bake_def def) {
    FINISH(nav_bake_level_begin(search, grid, &def));
    return keep_grid(nav_bake_result(search));
}

nav_grid *deeply_baked(const nav_grid *grid) {
    return baked_by(grid, (nav_bake_def){NAV_BAKE_DEEP});
}

nav_grid *baked(const nav_grid *grid) {
    FINISH(nav_bake_begin(search, grid, NULL, 0));
    return keep_grid(nav_bake_result(search));
}

nav_path_query between(nav_place from, nav_place to) {
    nav_path_query query = nav_path_defaults();
    query.from = from;
    query.to = memcpy(scratch(1, sizeof to), &to, sizeof to);
    query.to_count = 1;
    return query;
}

static void *copy_of(const void *items, size_t count, size_t size) {
    return count ? memcpy(scratch(count, size), items, count * size) : NULL;
}

nav_path path_of(const nav_grid *grid, nav_path_query query) {
    FINISH(nav_path_begin(search, grid, &query));
    nav_path path = *nav_path_result(search);
    path.points = copy_of(path.points, path.point_count, sizeof *path.points);
    path.cells = copy_of(path.cells, path.cell_count, sizeof *path.cells);
    path.heights =
        copy_of(path.heights, path.heights ? path.point_count + path.cell_count : 0, sizeof(float));
    path.links = copy_of(path.links, path.link_count, sizeof *path.links);
    return path;
}

double cost_between(const nav_grid *grid, int from_col, int from_row, int to_col, int to_row) {
    nav_path path = path_of(grid, between(CELL(from_col, from_row), CELL(to_col, to_row)));
    return path.status == NAV_PATH_FOUND ? path.cost : -1;
}

nav_field *field_to(const nav_grid *grid, nav_place at) {
    FINISH(nav_field_begin(search, grid,
                           &(nav_field_def){.goals = &(nav_goal){at, 0}, .goal_count = 1}));
    return keep_field(nav_field_result(search));
}

static void destroy_watches(void *watches) {
    nav_watches_destroy(watches);
}

nav_watches *new_watches(void) {
    return at_end(destroy_watches, nav_watches_create(memory));
}
