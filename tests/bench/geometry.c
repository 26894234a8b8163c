// Large meshes and large graphs.
#include "bench.h"

// Rolling ground of `quads` by `quads` squares, as a grid of `side` by `side` cells.
static double time_mesh(size_t quads, int side) {
    size_t across = quads + 1, count = 0;
    float *vertices = malloc(across * across * 3 * sizeof *vertices);
    uint32_t *indices = malloc(quads * quads * 6 * sizeof *indices);
    float *heights = malloc((size_t)side * side * sizeof *heights);
    REQUIRE(vertices && indices && heights);
    for (size_t i = 0; i < across * across; i++) {
        size_t col = i % across, row = i / across;
        float x = (float)col * side / quads, z = (float)row * side / quads;
        memcpy(vertices + 3 * i, (float[]){x, 8 * sinf(x / 20) * cosf(z / 30), z}, 12);
        if (!col || !row) continue;
        memcpy(indices + count,
               (uint32_t[]){i, i - 1, i - across, i - 1, i - across, i - across - 1}, 24);
        count += 6;
    }
    nav_mesh mesh = {vertices, across * across, indices, count / 3};
    nav_grid_def def = nav_grid_defaults();
    def.cols = def.rows = side;
    def.relief.enabled = true;
    double time = BEST_TIME(run(nav_mesh_begin(search, &mesh, nav_mesh_defaults(), &def, heights));
                            run(nav_heightfield_begin(search, &def, (nav_costs){0}, heights)));
    nav_grid *grid = nav_grid_result(search);
    REQUIRE(nav_grid_statistics(grid).walkable == (uint64_t)side * side);
    nav_grid_release(grid);
    free(vertices);
    free(indices);
    free(heights);
    return time;
}

void bench_meshes(void) {
    double quarter = time_mesh(354, 512), whole = time_mesh(708, 1024);
    printf("\nMeshes\n");
    report_at_most("a million triangles to 1024x1024 cells, ms", whole / 1000, 0);
    report_at_most("the same, over a quarter of the triangles and cells (linear is 4)",
                   whole / quarter, 5);
}

enum { LATTICE = 1000, NODES = LATTICE * LATTICE, PATHS = 10, LOOKS = 1000 };

static char (*ids)[8];

static nav_graph *make_lattice(void) {
    nav_waypoint *nodes = malloc(NODES * sizeof *nodes);
    nav_edge *edges = malloc(2 * sizeof *edges * NODES);
    REQUIRE(nodes && edges);
    size_t count = 0;
    for (int i = 0; i < NODES; i++) {
        int col = i % LATTICE, row = i / LATTICE;
        snprintf(ids[i], sizeof *ids, "%u", (unsigned)i % 10000000);
        nodes[i] = (nav_waypoint){ids[i], true, {col, row}};
        if (col) edges[count++] = (nav_edge){ids[i], ids[i - 1], .two_way = true};
        if (row) edges[count++] = (nav_edge){ids[i], ids[i - LATTICE], .two_way = true};
    }
    double started = cpu_micros(), bytes = nav_memory_used(memory);
    run(nav_graph_begin(search, &(nav_graph_def){nodes, edges, NODES, count, 1}));
    report_at_most("making it, ms", (cpu_micros() - started) / 1000, 0);
    report_at_most("its memory, MiB", (nav_memory_used(memory) - bytes) / (1 << 20), 0);
    free(nodes);
    free(edges);
    return nav_graph_result(search);
}

static void travel(const nav_graph *graph, int number) {
    int from = number * 104729 % NODES, to = (number + 1) * 611953 % NODES;
    run(nav_graph_path_begin(search, graph, ids[from], ids[to], nav_space_defaults()));
    REQUIRE(nav_graph_path_result(search)->cost ==
            abs(from % LATTICE - to % LATTICE) + abs(from / LATTICE - to / LATTICE));
}

static void find_near(const nav_graph *graph, int node) {
    int col = node % LATTICE, row = node / LATTICE;
    run(nav_graph_nearest_begin(search, graph, (nav_point){col + 0.2, row - 0.3}));
    REQUIRE(strcmp(nav_graph_nearest_result(search)->id, ids[node]) == 0);
}

static void remove_node(const nav_graph *graph, int node) {
    run(nav_graph_edit_begin(search, graph,
                             &(nav_graph_op){NAV_GRAPH_REMOVE_NODE, .node.id = ids[node]}, 1));
}

void bench_graphs(void) {
    printf("\nA graph of a million nodes and two million two-way edges\n");
    REQUIRE((ids = malloc(NODES * sizeof *ids)));
    nav_search_reset(search, 0);
    nav_graph *graph = make_lattice();
    double paths = BEST_TIME(for (int i = 0; i < PATHS; i++) travel(graph, i));
    double looks = BEST_TIME(for (int i = 0; i < LOOKS; i++) find_near(graph, random_below(NODES)));
    double edits =
        BEST_TIME(for (int i = 0; i < LOOKS; i++) remove_node(graph, random_below(NODES)));
    report_at_most("a path between scattered nodes, ms", paths / PATHS / 1000, 0);
    report_at_most("the nearest node, us", looks / LOOKS, 0);
    report_at_most("a revision without one node, us", edits / LOOKS, 0);
    nav_search_reset(search, 0);
    nav_graph_release(graph);
    free(ids);
}
