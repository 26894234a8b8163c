// A hex map as a space of your own: a path across it, and a unit's range.
#include <nav/nav.h>
#include <stdio.h>
#include <stdlib.h>

// Axial coordinates: q runs along a row, and each row r lies half a hex further east.
enum { SIDE = 5 };
static const char *const MAP[SIDE] = {"..#..", ".3#..", ".3#..", ".....", "....."};

static uint64_t hex(int q, int r) {
    return (uint64_t)r * SIDE + (uint64_t)q;
}

static void neighbours(void *context, uint64_t node, nav_neighbours *list) {
    static const int steps[6][2] = {{1, 0}, {0, 1}, {-1, 1}, {-1, 0}, {0, -1}, {1, -1}};
    (void)context;
    for (unsigned i = 0; i < 6; i++) {
        int q = (int)(node % SIDE) + steps[i][0], r = (int)(node / SIDE) + steps[i][1];
        if (q < 0 || q >= SIDE || r < 0 || r >= SIDE || MAP[r][q] == '#') continue;
        nav_neighbours_add(list, hex(q, r), MAP[r][q] == '.' ? 1 : MAP[r][q] - '0', i);
    }
}

static double hexes_between(void *context, uint64_t a, uint64_t b) {
    (void)context;
    int q = (int)(a % SIDE) - (int)(b % SIDE), r = (int)(a / SIDE) - (int)(b / SIDE);
    return (abs(q) + abs(r) + abs(q + r)) / 2.0;
}

static nav_result play(nav_search *search) {
    nav_space space = {.neighbours = neighbours, .heuristic = hexes_between};
    nav_result result = nav_search_run(
        search, nav_space_path_begin(search, &space, hex(0, 0), hex(4, 0), nav_space_defaults()));
    if (result != NAV_OK) return result;
    const nav_space_path *path = nav_space_path_result(search);
    printf("cost %g:", path->cost);
    for (size_t i = 0; i < path->node_count; i++)
        printf(" %d,%d", (int)(path->nodes[i] % SIDE), (int)(path->nodes[i] / SIDE));

    result = nav_search_run(search, nav_space_flood_begin(search, &space, hex(0, 0), 2, 0));
    if (result == NAV_OK) printf("\n%zu hexes within 2\n", nav_space_flood_result(search)->count);
    return result;
}

int main(void) {
    nav_memory *memory = nav_memory_create(NULL);
    nav_search *search = memory ? nav_search_create(memory, NAV_SIMD_AUTO) : NULL;
    bool ok = search && play(search) == NAV_OK;
    nav_search_destroy(search);
    nav_memory_destroy(memory);
    return !ok;
}
