#include "body/regions.h"

#include "base/shelf.h"

// Only the pieces that touch a border need an entry. Any other piece is a region of its own.
typedef struct region_map {
    counted head;
    uint32_t border_count;
    uint32_t *roots; // for each border piece, the first one of its region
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
        uint32_t a = root_of(regions->roots, piece), b = root_of(regions->roots, first + label);
        regions->roots[MAX(a, b)] = MIN(a, b);
    }
}

static region_map *create_unjoined(view *scene, size_t chunks) {
    size_t pieces = 0;
    for (size_t i = 0; i < chunks; i++) pieces += labels_of(scene, i)->border_count;
    size_t size = sizeof(region_map) + chunks * sizeof *((region_map *)0)->firsts;
    region_map *regions =
        counted_create(scene->grid->memory, size + pieces * sizeof(uint32_t), nav_free);
    if (!regions) return NULL;
    regions->border_count = 0;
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
    for (uint32_t piece = 0; piece < regions->border_count; piece++)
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

static uint32_t region_of(const view *scene, const plot *part, const label_table *labels,
                          uint16_t label) {
    const region_map *regions = scene->regions;
    size_t chunk = box_index(scene->map->chunks, part->chunk);
    if (label < labels->border_count)
        return 1 + regions->roots[regions->firsts[chunk].border + label];
    return 1 + regions->border_count + regions->firsts[chunk].inner + label - labels->border_count;
}

uint32_t nav_region_at(view *scene, nav_cell cell) {
    const plot *part = view_plot(scene, chunk_of(cell));
    if (!passage_stands(part->passage, cell)) return 0;
    const label_table *labels = nav_view_labels(scene, part);
    return region_of(scene, part, labels, label_at(labels, cell.col, cell.row));
}

bool nav_region_cells(view *scene, const plot *part, uint32_t region, uint64_t rows[CHUNK]) {
    const label_table *labels = nav_view_labels(scene, part);
    bool members[CHUNK_CELLS];
    int count = 0;
    for (uint16_t label = 0; label < labels->count; label++)
        count += members[label] = region_of(scene, part, labels, label) == region;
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
