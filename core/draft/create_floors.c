// The floors of a new grid. Blocks may come from a file, so nothing in them is trusted.
#include "draft/create.h"

static const char *block_bytes(const nav_floors *floors, size_t index, size_t member) {
    return (const char *)floors->blocks + index * sizeof(nav_floor_block) + member;
}

static int32_t block_floor(const nav_floors *floors, size_t index) {
    int32_t floor;
    memcpy(&floor, block_bytes(floors, index, offsetof(nav_floor_block, floor)), sizeof floor);
    return floor;
}

static nav_cell block_first(const nav_floors *floors, size_t index) {
    nav_cell first;
    memcpy(&first, block_bytes(floors, index, offsetof(nav_floor_block, first)), sizeof first);
    return first;
}

static box block_area(const floor_maker *maker, size_t index) {
    return stored_box(maker->layout, block_floor(&maker->given, index),
                      box_of_chunk(chunk_of(block_first(&maker->given, index))));
}

static void destroy_layout(void *object) {
    floor_layout *layout = object;
    for (size_t i = 0; i < box_area(layout->chunks); i++) nav_free(layout->homes[i]);
    nav_free(layout->seams);
    nav_free(layout->crossings);
    nav_free(layout);
}

// How many floors of this pitch fit along a side of a map.
static int floors_along(int32_t cells, int32_t pitch) {
    return (NAV_MAX_SIDE - cells) / pitch + 1;
}

// A chunk of walls parts the floors, which is more than any body reaches.
static nav_result lay_out(nav_search *search, floor_maker *maker, box bounds,
                          nav_grid_def *stored) {
    box own = cells_of_chunks(chunks_of(bounds));
    nav_cell pitch = {own.x1 - own.x0 + CHUNK, own.y1 - own.y0 + CHUNK};
    int count = maker->given.floor_count, most = floors_along(stored->cols, pitch.col);
    int across = MIN(most, count), down = (count + across - 1) / across;
    if (down > floors_along(stored->rows, pitch.row))
        return nav_fail(search, NAV_LIMIT,
                        "the mesh needs %d floors, but a grid of %d by %d cells has room for %d; "
                        "raise cellSize",
                        count, stored->cols, stored->rows,
                        most * floors_along(stored->rows, pitch.row));
    stored->cols += (across - 1) * pitch.col;
    stored->rows += (down - 1) * pitch.row;
    box chunks =
        chunks_of((box){bounds.x0, bounds.y0, bounds.x0 + stored->cols, bounds.y0 + stored->rows});
    size_t size = sizeof(floor_layout) + box_area(chunks) * sizeof(home_block *);
    floor_layout *layout = maker->layout = nav_alloc_zeroed(search->memory, 1, size);
    if (!layout) return NAV_NO_MEMORY;
    *layout = (floor_layout){.head = {1, destroy_layout},
                             .count = count,
                             .across = across,
                             .bounds = bounds,
                             .chunks = chunks,
                             .corner = {own.x0 - CHUNK / 2, own.y0 - CHUNK / 2},
                             .pitch = pitch,
                             .agent_height = maker->given.agent_height,
                             .bytes = size};
    return NAV_OK;
}

nav_result nav_floor_maker_begin(nav_search *search, floor_maker *maker, const nav_floors *floors,
                                 nav_grid_def *stored) {
    nav_cell low = stored->first_cell;
    box bounds = {low.col, low.row, low.col + stored->cols, low.row + stored->rows};
    maker->given = *floors;
    TRY(nav_check_range(search, "floors", floors->floor_count, 1, NAV_MAX_FLOORS));
    TRY(nav_check_range(search, "agentHeight", floors->agent_height, 1e-6, NAV_MAX_HEIGHT));
    for (size_t i = 0; i < floors->block_count; i++) {
        nav_cell first = block_first(floors, i);
        if ((uint32_t)block_floor(floors, i) >= (uint32_t)floors->floor_count ||
            (first.col | first.row) & CHUNK_MASK || !box_holds(chunks_of(bounds), chunk_of(first)))
            return nav_fail(search, NAV_INVALID, "floors: block %zu is not on the grid", i);
    }
    return floors->floor_count > 1 ? lay_out(search, maker, bounds, stored) : NAV_OK;
}

const nav_op *nav_floor_ops(nav_search *search, const floor_maker *maker, size_t *count) {
    nav_op *ops = arena_take(&search->scratch, (2 * maker->given.block_count + 1) * sizeof *ops);
    if (!ops) return NULL;
    *count = 0;
    box all = search_grid(search)->default_map.bounds;
    if (!maker->layout)
        ops[(*count)++] = (nav_op){NAV_OP_SET, .set = {.shape.cells = rect_of_box(all), .cost = 1}};
    for (size_t i = 0; i < maker->given.block_count; i++) {
        box area = block_area(maker, i);
        const void *heights = block_bytes(&maker->given, i, offsetof(nav_floor_block, heights));
        ops[(*count)++] =
            (nav_op){NAV_OP_PATCH_HEIGHTS, .patch = {rect_of_box(area), .costs.floats = heights}};
        if (!maker->layout) continue;
        area = box_overlap(
            area, stored_box(maker->layout, block_floor(&maker->given, i), maker->layout->bounds));
        ops[(*count)++] =
            (nav_op){NAV_OP_SET, .set = {.shape.cells = rect_of_box(area), .cost = 1}};
    }
    return ops;
}

static nav_result read_homes(nav_search *search, floor_maker *maker, size_t index) {
    floor_layout *layout = maker->layout;
    home_block read = {0};
    box area = block_area(maker, index);
    int floor = block_floor(&maker->given, index);
    memcpy(read.homes, block_bytes(&maker->given, index, offsetof(nav_floor_block, homes)),
           CHUNK_CELLS);
    for (int i = 0; i < CHUNK_CELLS; i++) {
        if (read.homes[i] == floor) continue;
        if (read.homes[i] >= layout->count)
            return nav_fail(search, NAV_INVALID,
                            "floors: block %zu names a floor that is not there", index);
        read.copies[i / CHUNK] |= bit(i % CHUNK);
        read.area =
            box_union(read.area, box_of_cell((nav_cell){area.x0 + i % CHUNK, area.y0 + i / CHUNK}));
    }
    home_block **kept = &layout->homes[box_index(layout->chunks, chunk_of(box_cell(area, 0)))];
    if (box_is_empty(read.area) || *kept) return NAV_OK;
    if (!(*kept = nav_alloc(search->memory, sizeof read))) return NAV_NO_MEMORY;
    **kept = read;
    layout->bytes += sizeof read;
    return NAV_OK;
}

// Whether a step leads to a copy from ground that is at home on its floor.
static bool is_entered_from_home(const floor_layout *layout, map_reader *reader, nav_cell copy) {
    const edge_block *edges = read_chunk(reader, chunk_of(copy))->edges;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        nav_cell next = stepped(copy, direction);
        if (!is_copy(layout, next) && !isnan(read_height(reader, next)) &&
            !has_bit(edges->shut[direction][copy.row & CHUNK_MASK], copy.col & CHUNK_MASK))
            return true;
    }
    return false;
}

// A seam joins the latest crossing that it is close to, or else begins one.
static void add_seam(nav_search *search, floor_maker *maker, floor_seam seam) {
    ARRAY_PUSH(&search->scratch, &maker->seams, seam);
    if (maker->crossings.count > MAX_FLOOR_CROSSINGS) return;
    bool is_falling = floor_of(maker->layout, seam.ends[0]) > floor_of(maker->layout, seam.ends[1]);
    const nav_cell ends[] = {seam.ends[is_falling], seam.ends[!is_falling]};
    for (size_t i = maker->crossings.count; i--; spend(search, 2)) {
        box *areas = maker->crossings.items[i].areas;
        if (!box_holds(box_grown(areas[0], 2), ends[0]) ||
            !box_holds(box_grown(areas[1], 2), ends[1]))
            continue;
        for (int end = 0; end < 2; end++)
            areas[end] = box_union(areas[end], box_of_cell(ends[end]));
        return;
    }
    ARRAY_PUSH(&search->scratch, &maker->crossings,
               (floor_crossing){{box_of_cell(ends[0]), box_of_cell(ends[1])}});
}

static nav_result find_seams(nav_search *search, floor_maker *maker, const nav_grid *grid,
                             size_t index) {
    box area = block_area(maker, index);
    const home_block *homes = homes_in(maker->layout, chunk_of(box_cell(area, 0)));
    map_reader reader;
    reader_open(&reader, &grid->default_map);
    for (int y = 0; homes && y < CHUNK; y++)
        for (uint64_t left = homes->copies[y]; left; spend(search, 100)) {
            nav_cell copy = {area.x0 + take_bit(&left), area.y0 + y};
            nav_cell original = home_cell(maker->layout, copy);
            if (is_copy(maker->layout, original) ||
                read_height(&reader, copy) != grid_height(grid, original))
                return nav_fail(search, NAV_INVALID, "floors: block %zu has a copy of no ground",
                                index);
            if (is_entered_from_home(maker->layout, &reader, copy))
                add_seam(search, maker, (floor_seam){{copy, original}});
        }
    return NAV_OK;
}

// NULL if `size` is 0 or memory runs out.
static void *kept_copy(nav_search *search, floor_layout *layout, const void *items, size_t size) {
    void *copy = size ? nav_alloc(search->memory, size) : NULL;
    layout->bytes += size;
    return copy ? memcpy(copy, items, size) : NULL;
}

nav_result nav_floor_maker_step(nav_search *search, floor_maker *maker, grid_draft *draft) {
    floor_layout *layout = maker->layout;
    size_t blocks = maker->given.block_count;
    if (!layout) return NAV_OK;
    while (maker->done < 2 * blocks) {
        size_t index = maker->done++;
        TRY(index < blocks ? read_homes(search, maker, index)
                           : find_seams(search, maker, draft->grid, index - blocks));
        if (spend(search, CHUNK_CELLS)) return NAV_PENDING;
    }
    layout->seam_count = maker->seams.count;
    layout->seams =
        kept_copy(search, layout, maker->seams.items, maker->seams.count * sizeof(floor_seam));
    layout->crossing_count = maker->crossings.count;
    layout->crossings = kept_copy(search, layout, maker->crossings.items,
                                  maker->crossings.count * sizeof(floor_crossing));
    if (layout->seam_count && (!layout->seams || !layout->crossings)) return NAV_NO_MEMORY;
    draft->grid->default_map.floors = layout;
    draft->grid->def.cols = layout->bounds.x1 - layout->bounds.x0;
    draft->grid->def.rows = layout->bounds.y1 - layout->bounds.y0;
    draft->relinked = 1;
    maker->layout = NULL;
    return NAV_OK;
}
