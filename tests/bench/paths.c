// Paths against the yardstick, and what bodies and options add to them.
#include "bench.h"

void bench_paths(map_set *set) {
    printf("\nPaths on %-17s %12s %10s %8s %12s\n", set->name, "yardstick us", "navd us", "ratio",
           "first pass");
    mean all = {0}, cold = {0};
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        measure_yardstick(level);
        nav_grid *grid = grid_of(level);
        double first = check_costs(grid, level);
        double time = time_queries(grid, nav_path_defaults(), level->queries, level->query_count);
        printf("  %-24s %12.1f %10.1f %8.1f %12.1f\n", level->name, level->yardstick, time,
               add_to_mean(&all, level->yardstick / time),
               add_to_mean(&cold, level->yardstick / first));
        nav_grid_release(grid);
    }
    report_speed("paths, times faster than the yardstick", geometric(all), target_for(set, 45, 22));
    report_at_least("the same in the first pass over a new grid", geometric(cold), 0);
}

// NAN if the disc has a path for none of the queries.
static double disc_ratio(const nav_grid *grid, const map *level) {
    nav_path_query disc = nav_path_defaults();
    disc.body = (nav_body){.has_radius = true, .radius = 1};
    query fitting[QUERIES];
    int count = 0;
    for (const query *asked = level->queries; asked < level->queries + level->query_count; asked++)
        if (find(grid, disc, asked->from, asked->to)->status == NAV_PATH_FOUND)
            fitting[count++] = *asked;
    return count ? time_queries(grid, disc, fitting, count) /
                       time_queries(grid, nav_path_defaults(), fitting, count)
                 : NAN;
}

// Each goal is walled in, on a revision of its own.
static double time_partial(const nav_grid *grid, const map *level) {
    nav_grid *walled[QUERIES];
    for (int i = 0; i < level->query_count; i++) {
        nav_cell to = level->queries[i].to;
        nav_op ops[] = {{.kind = NAV_OP_SET, .set = {{.cells = {to.col - 1, to.row - 1, 3, 3}}, 0}},
                        {.kind = NAV_OP_SET,
                         .set = {{.cells = {to.col, to.row, 1, 1}}, nav_grid_cost(grid, to)}}};
        walled[i] = nav_grid_retain(grid);
        apply(&walled[i], (nav_edit){ops, 2});
    }
    nav_path_query partial = nav_path_defaults();
    partial.partial = true;
    double time = BEST_TIME(for (int i = 0; i < level->query_count; i++) {
        const nav_path *path =
            find(walled[i], partial, level->queries[i].from, level->queries[i].to);
        REQUIRE(path->status != NAV_PATH_FOUND || path->cost == 0);
    });
    for (int i = 0; i < level->query_count; i++) nav_grid_release(walled[i]);
    return time / level->query_count;
}

void bench_bodies(map_set *set) {
    printf("\nOver a plain path, on %-17s %10s %10s\n", set->name, "radius 1", "partial");
    mean discs = {0}, partials = {0};
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        measure_yardstick(level);
        nav_grid *grid = grid_of(level);
        double disc = disc_ratio(grid, level);
        double plain = time_queries(grid, nav_path_defaults(), level->queries, level->query_count);
        printf("  %-37s %10.2f %10.2f\n", level->name,
               isnan(disc) ? disc : add_to_mean(&discs, disc),
               add_to_mean(&partials, time_partial(grid, level) / plain));
        nav_grid_release(grid);
    }
    report_at_most("a path for radius 1, over a point's", geometric(discs), target_for(set, 3, 0));
    report_at_most("a partial path to an unreachable goal, over a found one", geometric(partials),
                   target_for(set, 3, 0));
}

// Each is a teleport: two-way, between random cells, and nearly free.
static nav_grid *with_links(const nav_grid *grid, const map *level) {
    nav_grid *linked = nav_grid_retain(grid);
    for (char id[] = "a"; id[0] < 'a' + 20; id[0]++) {
        nav_cell from = random_open_cell(level), to = random_open_cell(level);
        nav_link link = {id, nav_place_cell(from.col, from.row), nav_place_cell(to.col, to.row), 5,
                         true};
        apply(&linked, (nav_edit){&(nav_op){.kind = NAV_OP_PUT_LINK, .link = link}, 1});
    }
    return linked;
}

void bench_links(map_set *set) {
    printf("\nPaths with 20 links, on %-15s %10s %10s %8s\n", set->name, "without us", "with us",
           "ratio");
    mean all = {0};
    for (map *level = set->maps; level < set->maps + set->count; level++) {
        measure_yardstick(level);
        nav_grid *grid = grid_of(level), *linked = with_links(grid, level);
        nav_path_query unpruned = nav_path_defaults();
        unpruned.pruning = false;
        for (const query *asked = level->queries; asked < level->queries + level->query_count;
             asked += 10) {
            double cost = find(linked, unpruned, asked->from, asked->to)->cost;
            REQUIRE(fabs(find(linked, nav_path_defaults(), asked->from, asked->to)->cost - cost) <=
                    1e-4 * cost);
        }
        double plain = time_queries(grid, nav_path_defaults(), level->queries, level->query_count);
        double time = time_queries(linked, nav_path_defaults(), level->queries, level->query_count);
        printf("  %-37s %10.1f %10.1f %8.2f\n", level->name, plain, time,
               add_to_mean(&all, time / plain));
        nav_grid_release(linked);
        nav_grid_release(grid);
    }
    report_at_most("a path with 20 links, over one with none", geometric(all),
                   target_for(set, 3, 0));
}
