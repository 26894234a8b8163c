#include "bake/deep.h"

// The budget. A small map gets that of one with MIN_CELLS open cells.
enum {
    MAX_BYTES_PER_CELL = 112, // with the quick bake
    MAX_WORK_PER_OPEN_CELL = 4000,
    MAX_EDGES_PER_CELL = 4,
    MIN_CELLS = 128 * 128,
};

// It changes whenever the layout or the meaning of a `label_block` does, so that a copy from
// another release is made anew.
enum { BLOCK_VERSION = 1 };

enum { COPY_BYTES = 1 << 16 }; // at a time

typedef nav_result stage(nav_search *search, deep_bake *state);

static nav_result go_on(deep_bake *state, stage *next) {
    state->done = 0;
    state->next = next;
    return NAV_OK;
}

static size_t block_size(size_t subgoal_count, size_t entry_count) {
    return sizeof(label_block) + (subgoal_count + 1) * sizeof(subgoal_record) +
           entry_count * (sizeof(hub_entry) + sizeof(hub_step));
}

static size_t size_of(const label_block *block) {
    return block_size(block->subgoal_count, block->entry_count);
}

static size_t grid_size(box bounds) {
    return (box_area(bounds) / 64 + 1) * sizeof(subgoal_word) + box_area(bounds) * DIRECTIONS;
}

// It covers all that the labels follow from: the graph, the width that places its vertices, and the
// budget. It is 0 if the bake stopped before that was known.
static uint64_t fingerprint_of(const deep_bake *state) {
    box bounds = state->labels->grid.bounds;
    const uint64_t parts[] = {BLOCK_VERSION, (uint64_t)(bounds.x1 - bounds.x0),
                              state->labelling.max_entries, (uint64_t)state->labelling.max_work};
    uint64_t hash = state->graph.fingerprint;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) hash = mix_bits(hash + parts[i]);
    return state->labelling.max_work ? hash | 1 : 0;
}

static void point_into_block(hub_labels *labels) {
    labels->subgoals = (subgoal_record *)(labels->block + 1);
    labels->entries = (hub_entry *)(labels->subgoals + labels->block->subgoal_count + 1);
    labels->steps = (hub_step *)(labels->entries + labels->block->entry_count);
}

static nav_result finish(deep_bake *state) {
    hub_labels *labels = state->labels;
    labels->handle.bytes += size_of(labels->block);
    if (labels->block->outcome == NAV_DEEP_BUILT) {
        point_into_block(labels);
        labels->handle.bytes += grid_size(labels->grid.bounds);
    } else {
        nav_free(labels->grid.words);
        labels->grid = (subgoal_grid){0};
        labels->entries = NULL;
    }
    return go_on(state, NULL);
}

// Sets `checksum` from the block.
static nav_result sum_block(nav_search *search, deep_bake *state) {
    const label_block *block = state->labels->block;
    const char *bytes = (const char *)&block->fingerprint;
    size_t size = size_of(block) - sizeof block->checksum;
    if (!state->done) state->checksum = 0;
    while (state->done < size) {
        size_t end = MIN(size, state->done + COPY_BYTES);
        uint64_t sum = state->checksum;
        for (size_t at = state->done; at < end; at += sizeof(uint32_t)) {
            uint32_t word;
            memcpy(&word, bytes + at, sizeof word);
            sum += mix_bits((uint64_t)at << 32 | word);
        }
        state->checksum = sum;
        state->done = end;
        if (spend(search, COPY_BYTES / 4)) return NAV_PENDING;
    }
    return NAV_OK;
}

static nav_result seal_block(nav_search *search, deep_bake *state) {
    TRY(sum_block(search, state));
    state->labels->block->checksum = state->checksum;
    return finish(state);
}

static nav_result pack_labels(nav_search *search, deep_bake *state) {
    hub_labels *labels = state->labels;
    while (state->done < labels->block->subgoal_count) {
        subgoal_record *packed = &labels->subgoals[state->done];
        subgoal_state *own = &state->labelling.searcher.states[state->done];
        nav_cell cell = state->graph.vertices.items[state->done++].cell;
        packed->x = (uint16_t)(cell.col - labels->grid.bounds.x0);
        packed->y = (uint16_t)(cell.row - labels->grid.bounds.y0);
        packed[1] = (subgoal_record){.first_entry = packed->first_entry + own->label_size};
        for (uint32_t i = 0; i < own->label_size; i++) {
            labels->entries[packed->first_entry + i] = own->label[i].entry;
            labels->steps[packed->first_entry + i] = own->label[i].step;
        }
        nav_free(own->label);
        own->label = NULL;
        if (spend(search, 50 + 4 * own->label_size)) return NAV_PENDING;
    }
    return go_on(state, seal_block);
}

static nav_result create_block(nav_search *search, deep_bake *state, nav_deep_outcome outcome) {
    label_block head = {.fingerprint = fingerprint_of(state), .outcome = outcome};
    if (outcome == NAV_DEEP_BUILT) {
        head.subgoal_count = (uint32_t)state->graph.vertices.count;
        head.entry_count = (uint32_t)state->labelling.entry_count;
    }
    if (!(state->labels->block = nav_alloc(search->memory, size_of(&head)))) return NAV_NO_MEMORY;
    *state->labels->block = head;
    point_into_block(state->labels);
    state->labels->subgoals[0] = (subgoal_record){0};
    return go_on(state, pack_labels);
}

static nav_result label_subgoals(nav_search *search, deep_bake *state) {
    TRY(nav_labelling_step(search, &state->labelling));
    return create_block(search, state, state->labelling.outcome);
}

static size_t budget_cells(const deep_bake *state) {
    return MAX(box_area(state->labels->grid.bounds), (size_t)MIN_CELLS);
}

static void set_budget(deep_bake *state, const profile_map *map) {
    const hub_labels *labels = state->labels;
    size_t budget = budget_cells(state) * MAX_BYTES_PER_CELL;
    size_t held = labels->handle.bytes + grid_size(labels->grid.bounds) +
                  block_size(state->graph.vertices.count, 0);
    state->labelling.max_entries =
        MIN((budget - MIN(held, budget)) / sizeof(draft_entry), (size_t)UINT32_MAX);
    state->labelling.max_work =
        (int64_t)MAX(map->stats.walkable, (uint32_t)MIN_CELLS) * MAX_WORK_PER_OPEN_CELL;
}

static nav_result begin_labelling(nav_search *search, deep_bake *state) {
    if (!nav_labelling_begin(search, &state->labelling, &state->graph)) return NAV_NO_MEMORY;
    return go_on(state, label_subgoals);
}

static nav_result check_saved(nav_search *search, deep_bake *state) {
    TRY(sum_block(search, state));
    if (state->checksum == state->labels->block->checksum) return finish(state);
    nav_free(state->labels->block);
    state->labels->block = NULL;
    return go_on(state, begin_labelling);
}

static nav_result copy_saved(nav_search *search, deep_bake *state) {
    hub_labels *labels = state->labels;
    if (!labels->block && !(labels->block = nav_alloc(search->memory, state->def.saved.size)))
        return NAV_NO_MEMORY;
    while (state->done < state->def.saved.size) {
        size_t size = MIN(state->def.saved.size - state->done, (size_t)COPY_BYTES);
        memcpy((char *)labels->block + state->done, state->def.saved.data + state->done, size);
        state->done += size;
        if (spend(search, COPY_BYTES / 4)) return NAV_PENDING;
    }
    return go_on(state, check_saved);
}

static bool saved_fits(const deep_bake *state) {
    label_block head;
    if (state->def.saved.size < sizeof head) return false;
    memcpy(&head, state->def.saved.data, sizeof head);
    return head.fingerprint == fingerprint_of(state) && size_of(&head) == state->def.saved.size;
}

static nav_result build_graph(nav_search *search, deep_bake *state) {
    size_t max_edges = budget_cells(state) * MAX_EDGES_PER_CELL;
    TRY(nav_subgoal_graph_step(search, &state->graph, max_edges));
    if (state->graph.edges.count > max_edges || state->graph.vertices.count >> SUBGOAL_BITS)
        return create_block(search, state, NAV_DEEP_OVER_BUDGET);
    set_budget(state, search_view(search)->map);
    if (state->def.find_saved)
        state->def.saved = state->def.find_saved(state->def.context, fingerprint_of(state));
    return go_on(state, saved_fits(state) ? copy_saved : begin_labelling);
}

static size_t count_cheapest(const cell_block *block, float cost) {
    if (block->stats.min_cost > cost) return 0;
    if (block->form == CELLS_ONE_COST) return block->stats.walkable;
    size_t count = 0;
    for (int i = 0; i < CHUNK_CELLS; i++) count += cells_open_cost(block, i) == cost;
    return count;
}

// A route from the labels is of use only if it keeps to the cheapest ground, and to its moves'
// directions.
static nav_result judge_terrain(nav_search *search, deep_bake *state) {
    const profile_map *map = search_view(search)->map;
    if (map->stats.one_way) return create_block(search, state, NAV_DEEP_ONE_WAY);
    while (state->done < box_area(map->chunks)) {
        const map_chunk *chunk = map_chunk_at(map, box_cell(map->chunks, state->done++));
        state->cheapest_cells += count_cheapest(chunk->cells, map->stats.min_cost);
        if (spend(search, 2000)) return NAV_PENDING;
    }
    if (is_sloped(map) || state->cheapest_cells * 10 < (size_t)map->stats.walkable * 9)
        return create_block(search, state, NAV_DEEP_MIXED_COSTS);
    subgoal_grid *grid = state->graph.grid = &state->labels->grid;
    if (!(grid->words = nav_alloc(search->memory, grid_size(grid->bounds)))) return NAV_NO_MEMORY;
    grid->jumps = (void *)(grid->words + box_area(grid->bounds) / 64 + 1);
    return go_on(state, build_graph);
}

static void destroy_labels(void *object) {
    hub_labels *labels = object;
    release(labels->handle.quick);
    nav_free(labels->grid.words);
    nav_free(labels->block);
    nav_free(labels);
}

nav_result nav_deep_begin(nav_search *search, deep_bake *state, const bake_handle *quick,
                          const nav_bake_def *def) {
    hub_labels *labels = state->labels = nav_alloc_zeroed(search->memory, 1, sizeof *labels);
    if (!labels) return NAV_NO_MEMORY;
    counted_init(&labels->handle.head, destroy_labels);
    labels->handle.quick = retain(quick);
    labels->handle.terrain = quick->terrain;
    labels->handle.bytes = quick->bytes + sizeof *labels;
    labels->grid.bounds = quick->terrain->default_map.bounds;
    labels->grid.has_diagonals = quick->terrain->def.diagonal != NAV_DIAGONAL_NEVER;
    state->def = *def;
    return go_on(state, judge_terrain);
}

nav_result nav_deep_step(nav_search *search, deep_bake *state) {
    while (state->next && !search->out_of_memory) TRY(state->next(search, state));
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}

void nav_deep_clean_up(deep_bake *state) {
    nav_labelling_clean_up(&state->labelling);
    release(state->labels);
}

static const label_block *block_of(const nav_grid *grid) {
    const bake_handle *bake = grid->default_map.bake;
    return bake && bake->quick ? ((const hub_labels *)bake)->block : NULL;
}

nav_deep_outcome nav_grid_deep_outcome(const nav_grid *grid) {
    return block_of(grid) ? (nav_deep_outcome)block_of(grid)->outcome : NAV_DEEP_NOT_ASKED;
}

uint64_t nav_grid_saved_bake_key(const nav_grid *grid) {
    return block_of(grid) ? block_of(grid)->fingerprint : 0;
}

nav_bytes nav_grid_saved_bake(const nav_grid *grid) {
    const label_block *block = block_of(grid);
    return (nav_bytes){(const uint8_t *)block, block ? size_of(block) : 0};
}
