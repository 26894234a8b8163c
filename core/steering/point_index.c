#include "steering/point_index.h"

enum { LEAF_POINTS = 8 };

point_index *nav_point_index_create(const nav_grid *grid, size_t capacity, size_t numbers) {
    size_t leaves = 1, head = sizeof(point_index) + capacity * sizeof(indexed_point);
    while (leaves * LEAF_POINTS < capacity) leaves *= 2;
    size_t heights_size = grid_floors(grid) ? numbers * sizeof(float) : 0;
    point_index *index = counted_create(
        grid->memory, head + 2 * leaves * sizeof(index_node) + heights_size, nav_free);
    if (!index) return NULL;
    index->count = index->built = 0;
    index->node_count = 2 * leaves - 1;
    index->nodes = (index_node *)(void *)(index->points + capacity);
    index->heights = grid_floors(grid) ? (float *)(void *)(index->nodes + 2 * leaves) : NULL;
    return index;
}

// Building

static index_node measure(const point_index *index, uint32_t first, uint32_t count) {
    index_node node = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, 0, UINT32_MAX, first, count};
    for (uint32_t i = first; i < first + count; i++) {
        const indexed_point *each = &index->points[i];
        node.low = (nav_point){MIN(node.low.x, each->point.x), MIN(node.low.y, each->point.y)};
        node.high = (nav_point){MAX(node.high.x, each->point.x), MAX(node.high.y, each->point.y)};
        node.mask |= each->mask;
        node.least_number = MIN(node.least_number, each->number);
    }
    return node;
}

static double coordinate(const indexed_point *entry, bool by_x) {
    return by_x ? entry->point.x : entry->point.y;
}

// Puts the lower half of the points first (Hoare, 1961).
static void split_at_median(indexed_point *points, int64_t count, bool by_x) {
    for (int64_t low = 0, high = count - 1, middle = count / 2; low < high;) {
        uint64_t pick = mix_bits((uint64_t)(low << 32 | high)) % (uint64_t)(high - low + 1);
        double pivot = coordinate(&points[low + (int64_t)pick], by_x);
        int64_t left = low, right = high;
        while (left <= right) {
            while (coordinate(&points[left], by_x) < pivot) left++;
            while (coordinate(&points[right], by_x) > pivot) right--;
            if (left > right) break;
            indexed_point held = points[left];
            points[left++] = points[right];
            points[right--] = held;
        }
        if (right < middle) low = left;
        if (middle < left) high = right;
    }
}

static bool is_leaf(const point_index *index, size_t at) {
    return 2 * at + 1 >= index->node_count;
}

nav_result nav_point_index_build(nav_search *search, point_index *index) {
    if (!index->built) index->nodes[0] = measure(index, 0, (uint32_t)index->count);
    while (!is_leaf(index, index->built)) {
        size_t at = index->built++;
        const index_node *node = &index->nodes[at];
        uint32_t half = node->count / 2;
        split_at_median(index->points + node->first, node->count,
                        node->high.x - node->low.x > node->high.y - node->low.y);
        index->nodes[2 * at + 1] = measure(index, node->first, half);
        index->nodes[2 * at + 2] = measure(index, node->first + half, node->count - half);
        if (spend(search, 10 * (int64_t)node->count)) return NAV_PENDING;
    }
    return NAV_OK;
}

// Finding

static double squared_gap(const index_node *node, nav_point from) {
    double dx = MAX(MAX(node->low.x - from.x, from.x - node->high.x), 0.0);
    double dy = MAX(MAX(node->low.y - from.y, from.y - node->high.y), 0.0);
    return dx * dx + dy * dy;
}

static bool precedes(double squared, uint32_t number, const point_match *other) {
    return squared < other->squared || (squared == other->squared && number < other->entry->number);
}

static bool could_match(const point_query *query, double squared, uint32_t number) {
    if (query->count < query->limit) return squared <= query->range * query->range;
    return precedes(squared, number, &query->matches[query->count - 1]);
}

// May add to `*squared`.
static bool suits_height(point_query *query, const indexed_point *entry, float height,
                         double *squared) {
    if (!query->leaves_storey)
        return nav_storey_holds(&query->storey, entry->point, height, &query->effort);
    double rise = rise_between(query->storey.grid, query->storey.height, height);
    *squared += rise * rise;
    return could_match(query, *squared, entry->number);
}

static void offer(point_query *query, const indexed_point *entry, const float *heights) {
    double squared = squared_distance(query->from, entry->point);
    if (!(entry->mask & query->mask) || !could_match(query, squared, entry->number)) return;
    if (heights && !suits_height(query, entry, heights[entry->number], &squared)) return;
    if (query->count < query->limit) query->count++;
    size_t at = query->count - 1;
    for (; at && precedes(squared, entry->number, &query->matches[at - 1]); at--)
        query->matches[at] = query->matches[at - 1];
    query->matches[at] = (point_match){entry, squared};
    query->effort += (int64_t)(query->count - at);
}

static void visit(const point_index *index, point_query *query, size_t at, double gap) {
    const index_node *node = &index->nodes[at];
    if (!(node->mask & query->mask) || !could_match(query, gap, node->least_number)) return;
    query->effort += 10;
    if (is_leaf(index, at)) {
        for (uint32_t i = 0; i < node->count; i++)
            offer(query, &index->points[node->first + i], index->heights);
        return;
    }
    size_t left = 2 * at + 1;
    double gaps[] = {squared_gap(&index->nodes[left], query->from),
                     squared_gap(&index->nodes[left + 1], query->from)};
    bool nearer = gaps[1] < gaps[0];
    visit(index, query, left + nearer, gaps[nearer]);
    visit(index, query, left + !nearer, gaps[!nearer]);
}

void nav_point_index_find(const point_index *index, point_query *query) {
    query->count = 0;
    visit(index, query, 0, squared_gap(index->nodes, query->from));
}
