#include "visibility.h"

static void add_corners(visibility *graph) {
    const model *map = graph->truth->map;
    for (int y = 1; y < map->rows; y++)
        for (int x = 1; x < map->cols; x++) {
            int walls = 0;
            nav_point corner = {x, y};
            for (int i = 0; i < 4; i++) {
                if (cost_at(map, x - (i & 1), y - (i >> 1))) continue;
                walls++;
                corner = (nav_point){x + (i & 1 ? 1e-7 : -1e-7), y + (i >> 1 ? 1e-7 : -1e-7)};
            }
            if (walls == 1) graph->points[graph->count++] = corner;
        }
}

visibility visibility_to(const oracle *truth, nav_point goal) {
    visibility graph = {truth, 1, scratch(truth->map->count + 1, sizeof(nav_point)),
                        scratch(truth->map->count + 1, sizeof(double))};
    graph.points[0] = goal;
    add_corners(&graph);
    bool *closed = scratch(graph.count, sizeof(bool));
    for (int i = 1; i < graph.count; i++) graph.lengths[i] = INFINITY;
    for (int at = 0; at >= 0;) {
        int next = -1;
        closed[at] = true;
        for (int i = 0; i < graph.count; i++) {
            if (closed[i]) continue;
            double length = graph.lengths[at] + distance_between(graph.points[at], graph.points[i]);
            if (length < graph.lengths[i] && can_sweep(truth, graph.points[i], graph.points[at]))
                graph.lengths[i] = length;
            if (graph.lengths[i] < (next < 0 ? INFINITY : graph.lengths[next])) next = i;
        }
        at = next;
    }
    return graph;
}

double shortest_line(const visibility *graph, nav_point from, nav_point *first) {
    double best = INFINITY;
    for (int i = 0; i < graph->count; i++) {
        double length = graph->lengths[i] + distance_between(from, graph->points[i]);
        if (length >= best || !can_sweep(graph->truth, from, graph->points[i])) continue;
        best = length;
        if (first) *first = graph->points[i];
    }
    return best;
}
