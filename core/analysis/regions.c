#include "analysis/regions.h"

#include "map/body_cache.h"

// Only the pieces that touch a border need an entry. Any other is a region of its own, unless there
// are links, which can join any two.
typedef struct region_map {
    counted head;
    uint32_t border_count, root_count;
    lazy reach_sets[KEPT_REACH_SETS];
    uint32_t *roots; // for each piece that has an entry, the first one of its region
    struct {
        uint32_t border, inner; // the pieces of each kind in the chunks before
    } firsts[];
} region_map;

bool nav_regions_ready(grid_view *view) {
    if (!view->regions) view->regions = nav_body_cache_find(map_regions(view->map), view->body.key);
    return view->regions;
}

static const label_table *labels_of(grid_view *view, size_t index) {
    return nav_view_labels(view, view_chunk(view, box_cell(view->map->chunks, index)));
}

static uint32_t root_of(uint32_t *roots, uint32_t piece) {
    while (roots[piece] != piece) piece = roots[piece] = roots[roots[piece]];
    return piece;
}

static void join(uint32_t *roots, uint32_t a, uint32_t b) {
    a = root_of(roots, a);
    b = root_of(roots, b);
    roots[MAX(a, b)] = MIN(a, b);
}

static void join_crossing(grid_view *view, region_map *regions, nav_cell chunk_pos, uint32_t piece,
                          border_crossing crossing) {
    nav_cell cell = {chunk_pos.col * CHUNK + crossing.x, chunk_pos.row * CHUNK + crossing.y};
    const label_table *beyond = nav_view_labels(view, view_chunk(view, chunk_of(cell)));
    uint32_t first = regions->firsts[box_index(view->map->chunks, chunk_of(cell))].border;
    int count = beyond->border_count == 1 ? 1 : crossing.count;
    for (int i = 0, last = -1; i < count;
         i++, cell = stepped(cell, crossing.southward ? SOUTH : EAST)) {
        uint16_t label = label_at(beyond, cell.col, cell.row);
        if (label == last) continue;
        last = label;
        join(regions->roots, piece, first + label);
    }
}

static void destroy_regions(void *object) {
    for (int i = 0; i < KEPT_REACH_SETS; i++)
        release(lazy_get(&((region_map *)object)->reach_sets[i]));
    nav_free(object);
}

static region_map *create_unjoined(grid_view *view, size_t chunks) {
    size_t pieces = 0;
    for (size_t i = 0; i < chunks; i++)
        pieces += view->map->links ? labels_of(view, i)->count : labels_of(view, i)->border_count;
    size_t size = sizeof(region_map) + chunks * sizeof *((region_map *)0)->firsts;
    region_map *regions =
        counted_create(view->scratch.memory, size + pieces * sizeof(uint32_t), destroy_regions);
    if (!regions) return NULL;
    for (int i = 0; i < KEPT_REACH_SETS; i++) atomic_init(&regions->reach_sets[i], NULL);
    regions->border_count = 0;
    regions->root_count = (uint32_t)pieces;
    regions->roots = (uint32_t *)(void *)&regions->firsts[chunks];
    for (uint32_t i = 0, inner = 0; i < chunks; i++) {
        const label_table *labels = labels_of(view, i);
        regions->firsts[i].border = regions->border_count;
        regions->firsts[i].inner = inner;
        regions->border_count += labels->border_count;
        inner += (uint32_t)(labels->count - labels->border_count);
    }
    for (uint32_t piece = 0; piece < pieces; piece++) regions->roots[piece] = piece;
    return regions;
}

static uint32_t piece_of(const grid_view *view, const region_map *regions,
                         const search_chunk *chunk, const label_table *labels, uint16_t label) {
    size_t index = box_index(view->map->chunks, chunk->pos);
    if (label < labels->border_count) return regions->firsts[index].border + label;
    return regions->border_count + regions->firsts[index].inner + label - labels->border_count;
}

static uint32_t piece_at(grid_view *view, const region_map *regions, nav_cell cell) {
    const search_chunk *chunk = view_chunk(view, chunk_of(cell));
    const label_table *labels = nav_view_labels(view, chunk);
    return piece_of(view, regions, chunk, labels, label_at(labels, cell.col, cell.row));
}

static void join_links(grid_view *view, region_map *regions, const link_index *links) {
    for (const directed_link *link = links->items; link < links->items + links->count; link++)
        if (view_allows_link(view, link))
            join(regions->roots, piece_at(view, regions, link->ends[LINK_FROM]),
                 piece_at(view, regions, link->ends[LINK_TO]));
}

static region_map *join_chunks(grid_view *view, size_t chunks) {
    region_map *regions = create_unjoined(view, chunks);
    if (!regions) return NULL;
    for (size_t i = 0; i < chunks; i++) {
        const label_table *labels = labels_of(view, i);
        for (int k = 0; k < labels->crossing_count; k++)
            join_crossing(view, regions, box_cell(view->map->chunks, i),
                          regions->firsts[i].border + labels->crossings[k].label,
                          labels->crossings[k]);
    }
    if (view->map->links) join_links(view, regions, view->map->links);
    for (uint32_t piece = 0; piece < regions->root_count; piece++)
        regions->roots[piece] = regions->roots[regions->roots[piece]];
    return regions;
}

nav_result nav_regions_step(nav_search *search) {
    grid_view *view = search_view(search);
    if (nav_regions_ready(view)) return NAV_OK;
    size_t chunks = box_area(view->map->chunks);
    while (view->labelled < chunks) {
        labels_of(view, view->labelled++);
        // A small budget, as an event loop gives, should not stretch to joining a large grid.
        bool is_last = view->labelled == chunks;
        if (spend(search, is_last ? 200 * (int64_t)chunks : 20)) return NAV_PENDING;
    }
    if (search->out_of_memory) return NAV_NO_MEMORY;
    region_map *regions = join_chunks(view, chunks);
    if (search->out_of_memory) { // the regions may be wrong, and must not be shared
        release(regions);
        return NAV_NO_MEMORY;
    }
    view->regions = nav_view_keep(view, map_regions(view->map), regions);
    return view->regions ? NAV_OK : NAV_NO_MEMORY;
}

static uint32_t region_of(const region_map *regions, uint32_t piece) {
    return 1 + (piece < regions->root_count ? regions->roots[piece] : piece);
}

uint32_t nav_region_at(grid_view *view, nav_cell cell) {
    return view_stands(view, cell) ? region_of(view->regions, piece_at(view, view->regions, cell))
                                   : 0;
}

const lazy *nav_kept_reach_sets(const grid_view *view) {
    return view->regions->reach_sets;
}

// For the regions that floods made. NULL if it has no cell in the chunk.
static const uint64_t *flooded_rows(grid_view *view, const search_chunk *chunk, uint32_t region) {
    if (region == REGION_REACHED || chunk == &view->outside) return chunk->reached;
    const reach_set *kept = lazy_get(&view->regions->reach_sets[region - REGION_KEPT]);
    return kept->chunks[box_index(view->map->chunks, chunk->pos)].onward;
}

bool nav_region_holds(grid_view *view, uint32_t region, nav_cell cell) {
    if (region < REGION_KEPT) return nav_region_at(view, cell) == region;
    const uint64_t *rows = flooded_rows(view, view_chunk(view, chunk_of(cell)), region);
    return rows && has_bit(rows[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK);
}

bool nav_region_cells(grid_view *view, const search_chunk *chunk, uint32_t region,
                      uint64_t rows[CHUNK]) {
    if (region >= REGION_KEPT) {
        const uint64_t *flooded = flooded_rows(view, chunk, region);
        return flooded && memcpy(rows, flooded, CHUNK * sizeof *rows);
    }
    const label_table *labels = nav_view_labels(view, chunk);
    bool members[CHUNK_CELLS];
    int count = 0;
    for (uint16_t label = 0; label < labels->count; label++) {
        uint32_t piece = piece_of(view, view->regions, chunk, labels, label);
        members[label] = region_of(view->regions, piece) == region;
        count += members[label];
    }
    if (!count) return false;
    memcpy(rows, chunk->masks->stands, CHUNK * sizeof *rows);
    for (int y = 0; y < CHUNK && count < labels->count; y++) {
        const uint16_t *label = &labels->run_labels[labels->first_run[y]];
        for (uint64_t starts = labels->run_starts[y]; starts;) {
            int from = take_bit(&starts);
            if (!members[*label++]) rows[y] &= ~bit_span(from, starts ? lowest_bit(starts) : CHUNK);
        }
    }
    return true;
}
