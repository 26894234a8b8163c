// Prints the cost of a short walk, found in process. It is both C and C++.
#include <nav/nav.h>
#include <stdio.h>

int main(void) {
    nav_memory *memory = nav_memory_create(NULL);
    nav_search *search = nav_search_create(memory, NAV_SIMD_AUTO);
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = 9;
    nav_costs open_ground = {NULL, NULL};
    if (nav_search_run(search, nav_grid_begin(search, &def, open_ground)) != NAV_OK) return 1;
    nav_grid *grid = nav_grid_result(search);

    nav_place to = nav_place_cell(6, 2);
    nav_path_query query = nav_path_defaults();
    query.from = nav_place_cell(2, 2);
    query.to = &to;
    query.to_count = 1;
    nav_path path;
    if (nav_find_path(search, grid, &query, &path) != NAV_OK) return 1;
    printf("%g\n", path.cost);

    nav_grid_release(grid);
    nav_search_destroy(search);
    nav_memory_destroy(memory);
    return 0;
}
