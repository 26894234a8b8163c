// Each entry of a label names the next subgoal on the way to its hub. Following those from both
// ends gives two chains of subgoals that meet at the hub, and the route runs up one and down the
// other.
#include "solver/hub_route.h"

// A subgoal on the way to the hub.
typedef struct {
    nav_cell cell;
    uint32_t entry; // the hub's, in its label
    bool is_link;   // a link joins it to the next subgoal, and not a leg
} chain_item;

typedef ARRAY(chain_item) subgoal_chain;

// Each look-up waits for the memory of the one before, so the two chains take turns.
static bool follow_chains(const hub_labels *labels, const hub_route *packed, arena *scratch,
                          subgoal_chain chains[2]) {
    label_place at[2] = {packed->ends[0], packed->ends[1]};
    bool goes_on[2] = {true, true};
    while (goes_on[0] || goes_on[1]) {
#pragma GCC unroll 2
        for (int end = 0; end < 2; end++) {
            if (!goes_on[end]) continue;
            uint32_t entry = labels->subgoals[at[end].subgoal].first_entry + at[end].slot;
            hub_step step = labels->steps[entry];
            chain_item item = {subgoal_cell(labels, at[end].subgoal), entry, step.is_link};
            if (!ARRAY_PUSH(scratch, &chains[end], item)) return false;
            goes_on[end] = packed->kind == BY_HUB && step.subgoal != at[end].subgoal;
            at[end] = (label_place){step.subgoal, step.slot};
        }
    }
    return true;
}

// Writes waypoints into a route that has room for them.
typedef struct {
    waypoint *last;
    nav_cell at; // its cell
    int heading; // of the line that ends there, as by `heading_code`
} route_writer;

// Differs for the eight directions, and is 0 between equal cells.
ALWAYS_INLINE int heading_code(nav_cell from, nav_cell to) {
    return 3 * sign(to.row - from.row) + sign(to.col - from.col);
}

// As `nav_route_extend`, with no branch: which lines are empty, or run straight on, cannot be
// predicted.
ALWAYS_INLINE void write_line(route_writer *writer, nav_cell to) {
    int heading = heading_code(writer->at, to);
    writer->last[1].via = NULL;
    writer->last += (heading != 0) & (heading != writer->heading);
    writer->last->cell = writer->at = to;
    writer->heading = heading ? heading : writer->heading;
}

// A leg takes its diagonal steps first, so walked backward it takes them last.
ALWAYS_INLINE void write_leg(route_writer *writer, const subgoal_grid *grid, nav_cell to,
                             bool is_backward) {
    write_line(writer,
               is_backward ? leg_corner(grid, to, writer->at) : leg_corner(grid, writer->at, to));
    write_line(writer, to);
}

// The link that stands for the step from `outer` to the next subgoal of its chain, or NULL.
static const directed_link *find_link(const hub_labels *labels, const profile_map *map,
                                      const chain_item *outer, nav_cell from, nav_cell to) {
    const directed_link *link = map->links ? nav_link_between(map->links, from, to) : NULL;
    uint32_t weight =
        labels->entries[outer[0].entry].distance - labels->entries[outer[1].entry].distance;
    return link && link_weight(link, sweep_unit(map)) == weight ? link : NULL;
}

// The legs of a chain lead away from the hub.
ALWAYS_INLINE bool write_chain(route_writer *writer, const hub_labels *labels,
                               const profile_map *map, const subgoal_chain *chain, bool to_hub) {
    for (size_t i = 1; i < chain->count; i++) {
        const chain_item *outer = &chain->items[to_hub ? i - 1 : chain->count - 1 - i];
        nav_cell to = outer[to_hub].cell;
        if (!UNLIKELY(outer->is_link)) {
            write_leg(writer, &labels->grid, to, to_hub);
            continue;
        }
        const directed_link *link = find_link(labels, map, outer, writer->at, to);
        if (!link) return false;
        writer->last[1] = (waypoint){to, link};
        *writer = (route_writer){writer->last + 1, to, 0};
    }
    return true;
}

bool nav_hub_route_unpack(const hub_labels *labels, const profile_map *map, const hub_route *packed,
                          arena *scratch, cell_route *route) {
    subgoal_chain chains[2] = {{0}};
    if (packed->kind != BY_ONE_LEG && !follow_chains(labels, packed, scratch, chains)) return false;
    if (!ARRAY_RESERVE(scratch, route, 2 * (chains[0].count + chains[1].count) + 4)) return false;
    route->items[0] = (waypoint){packed->start, NULL};
    route_writer writer = {route->items, packed->start, 0};
    bool has_subgoals = chains[0].count;
    if (has_subgoals) write_leg(&writer, &labels->grid, chains[0].items[0].cell, false);
    if (!write_chain(&writer, labels, map, &chains[0], true) ||
        !write_chain(&writer, labels, map, &chains[1], false))
        return false;
    write_leg(&writer, &labels->grid, packed->goal, has_subgoals);
    route->count = (size_t)(writer.last + 1 - route->items);
    return true;
}
