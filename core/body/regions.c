#include "body/regions.h"

#include "base/shelf.h"

// Only the pieces that touch a border need an entry. Any other is a region of its own, unless there
// are links, which can join any two.
typedef struct region_map {
    counted head;
    uint32_t border_count, root_count;
    uint32_t *roots; // for each piece that has an entry, the first one of its region
    struct {
        uint32_t border, inner; // the pieces of each kind in the chunks before
    } firsts[];
} region_map;

bool nav_regions_ready(view *scene) {
    if (!scene->regions) scene->regions = nav_shelf_find(&scene->map->regions, scene->walker.key);
    return scene->regions;
}

static const label_table *labels_of(view *scene, size_t index) {
    return nav_view_labels(scene, view_plot(scene, box_cell(scene->map->chunks, index)));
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

static void join_crossing(view *scene, region_map *regions, nav_cell chunk, uint32_t piece,
                          border_crossing crossing) {
    nav_cell cell = {chunk.col * CHUNK + crossing.x, chunk.row * CHUNK + crossing.y};
    const label_table *beyond = nav_view_labels(scene, view_plot(scene, chunk_of(cell)));
    uint32_t first = regions->firsts[box_index(scene->map->chunks, chunk_of(cell))].border;
    int count = beyond->border_count == 1 ? 1 : crossing.count;
    for (int i = 0, last = -1; i < count;
         i++, cell = stepped(cell, crossing.southward ? SOUTH : EAST)) {
        uint16_t label = label_at(beyond, cell.col, cell.row);
        if (label == last) continue;
        last = label;
        join(regions->roots, piece, first + label);
    }
}

static region_map *create_unjoined(view *scene, size_t chunks) {
    size_t pieces = 0;
    for (size_t i = 0; i < chunks; i++)
        pieces += scene->map->hops ? labels_of(scene, i)->count : labels_of(scene, i)->border_count;
    size_t size = sizeof(region_map) + chunks * sizeof *((region_map *)0)->firsts;
    region_map *regions =
        counted_create(scene->grid->memory, size + pieces * sizeof(uint32_t), nav_free);
    if (!regions) return NULL;
    regions->border_count = 0;
    regions->root_count = (uint32_t)pieces;
    regions->roots = (uint32_t *)(void *)&regions->firsts[chunks];
    for (uint32_t i = 0, inner = 0; i < chunks; i++) {
        const label_table *labels = labels_of(scene, i);
        regions->firsts[i].border = regions->border_count;
        regions->firsts[i].inner = inner;
        regions->border_count += labels->border_count;
        inner += (uint32_t)(labels->count - labels->border_count);
    }
    for (uint32_t piece = 0; piece < pieces; piece++) regions->roots[piece] = piece;
    return regions;
}

static uint32_t piece_of(const view *scene, const region_map *regions, const plot *part,
                         const label_table *labels, uint16_t label) {
    size_t chunk = box_index(scene->map->chunks, part->chunk);
    if (label < labels->border_count) return regions->firsts[chunk].border + label;
    return regions->border_count + regions->firsts[chunk].inner + label - labels->border_count;
}

static uint32_t piece_at(view *scene, const region_map *regions, nav_cell cell) {
    const plot *part = view_plot(scene, chunk_of(cell));
    const label_table *labels = nav_view_labels(scene, part);
    return piece_of(scene, regions, part, labels, label_at(labels, cell.col, cell.row));
}

static void join_hops(view *scene, region_map *regions, const hop_list *hops) {
    for (const hop *jump = hops->items; jump < hops->items + hops->count; jump++)
        if (view_takes(scene, jump))
            join(regions->roots, piece_at(scene, regions, jump->ends[HOP_FROM]),
                 piece_at(scene, regions, jump->ends[HOP_TO]));
}

static region_map *join_chunks(view *scene, size_t chunks) {
    region_map *regions = create_unjoined(scene, chunks);
    if (!regions) return NULL;
    for (size_t i = 0; i < chunks; i++) {
        const label_table *labels = labels_of(scene, i);
        for (int k = 0; k < labels->crossing_count; k++)
            join_crossing(scene, regions, box_cell(scene->map->chunks, i),
                          regions->firsts[i].border + labels->crossings[k].label,
                          labels->crossings[k]);
    }
    if (scene->map->hops) join_hops(scene, regions, scene->map->hops);
    for (uint32_t piece = 0; piece < regions->root_count; piece++)
        regions->roots[piece] = regions->roots[regions->roots[piece]];
    return regions;
}

nav_result nav_regions_step(nav_search *search) {
    view *scene = &search->view;
    if (nav_regions_ready(scene)) return NAV_OK;
    size_t chunks = box_area(scene->map->chunks);
    while (scene->labelled < chunks) {
        labels_of(scene, scene->labelled++);
        // A small budget, as an event loop gives, should not stretch to joining a large grid.
        bool is_last = scene->labelled == chunks;
        if (spend(search, is_last ? 200 * (int64_t)chunks : 20)) return NAV_PENDING;
    }
    if (search->starved) return NAV_NO_MEMORY;
    region_map *regions = join_chunks(scene, chunks);
    if (search->starved) { // so it may be wrong, and must not be shared
        release(regions);
        return NAV_NO_MEMORY;
    }
    scene->regions = nav_view_keep(scene, &scene->map->regions, regions);
    return scene->regions ? NAV_OK : NAV_NO_MEMORY;
}

static uint32_t region_of(const region_map *regions, uint32_t piece) {
    return 1 + (piece < regions->root_count ? regions->roots[piece] : piece);
}

uint32_t nav_region_at(view *scene, nav_cell cell) {
    return view_stands(scene, cell)
               ? region_of(scene->regions, piece_at(scene, scene->regions, cell))
               : 0;
}

bool nav_region_cells(view *scene, const plot *part, uint32_t region, uint64_t rows[CHUNK]) {
    if (region == REGION_REACHED)
        return part->reached && memcpy(rows, part->reached, CHUNK * sizeof *rows);
    const label_table *labels = nav_view_labels(scene, part);
    bool members[CHUNK_CELLS];
    int count = 0;
    for (uint16_t label = 0; label < labels->count; label++)
        count += members[label] = region_of(scene->regions, piece_of(scene, scene->regions, part,
                                                                     labels, label)) == region;
    if (!count) return false;
    memcpy(rows, part->passage->stands, CHUNK * sizeof *rows);
    for (int y = 0; y < CHUNK && count < labels->count; y++) {
        const uint16_t *label = &labels->run_labels[labels->first_run[y]];
        for (uint64_t starts = labels->run_starts[y]; starts;) {
            int from = take_bit(&starts);
            if (!members[*label++]) rows[y] &= ~bit_span(from, starts ? lowest_bit(starts) : CHUNK);
        }
    }
    return true;
}
