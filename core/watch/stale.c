// Finds the watches under the cells that an edit closed or made dearer, and checks each of those
// exactly.
#include "base/sort.h"
#include "map/edges.h"
#include "moves/cast.h"
#include "moves/grid_task.h"
#include "path/check.h"
#include "watch/watch.h"

typedef struct {
    const map_chunk *before, *after;
} edited_chunk;

typedef struct {
    nav_search *search;
    const nav_watches *watches;
    const nav_grid *before; // retained
    int profile;            // that is being compared
    ARRAY(edited_chunk) edited;
    bool suspects_all; // since the rules changed, or a profile was removed
    registry_cursor next_watches;
    size_t next_edited;
    int next_block; // the blocks of that chunk that begin before this cell have been seen
    sorter sort;
    ARRAY(const nav_watch *) suspects;
    size_t next_suspect;
    ARRAY(const char *) keys;
    nav_stale stale;
} stale_task;

static void note_edited(void *context, const void *before, const void *after) {
    (void)after; // if the window has moved, it may be another chunk
    stale_task *task = context;
    const map_chunk *old = before;
    if (!old || !tree_get(&task->watches->chunks, old->pos.col, old->pos.row)) return;
    const map_chunk *new =
        map_chunk_at(grid_map(search_grid(task->search), task->profile), old->pos);
    if (old->cells != new->cells || old->edges != new->edges || old->increases != new->increases)
        ARRAY_PUSH(&task->search->scratch, &task->edited, (edited_chunk){old, new});
}

static void note_own_edited(void *context, const void *before, const void *after) {
    stale_task *task = context;
    if (!before && after)
        before = map_chunk_at(&task->before->default_map, ((const map_chunk *)after)->pos);
    note_edited(context, before, after);
}

// Where a follower has no chunk of its own, it was edited as the default map was.
static void compare_followers(stale_task *task, const nav_grid *after) {
    const follower_set *old = &task->before->followers;
    for (int i = 0; old->list != after->followers.list && i < follower_count(old); i++) {
        task->profile = nav_carry_profile(task->before, after, FIRST_FOLLOWER + i);
        if (task->profile < FIRST_FOLLOWER)
            task->suspects_all = true;
        else
            nav_tree_compare(&old->list->items[i]->own_chunks,
                             &grid_follower(after, task->profile - FIRST_FOLLOWER)->own_chunks,
                             note_own_edited, task);
    }
}

static void suspect_any(void *context, const void *entry) {
    stale_task *task = context;
    ARRAY_PUSH(&task->search->scratch, &task->suspects, entry);
}

static void suspect_block(stale_task *task, watched_chunk *chunk, int number, uint64_t worse) {
    if (!(chunk->covered[number] & worse)) return;
    chunk->covered[number] = 0;
    for (const footprint *print = chunk->footprints[number]; print; print = print->next) {
        chunk->covered[number] |= print->cells;
        if (print->cells & worse) ARRAY_PUSH(&task->search->scratch, &task->suspects, print->watch);
        spend(task->search, 30);
    }
}

static nav_result suspect_chunk(stale_task *task, edited_chunk pair) {
    const map_chunk *before = pair.before, *after = pair.after;
    watched_chunk *chunk = tree_get(&task->watches->chunks, before->pos.col, before->pos.row);
    uint64_t worse[CHUNK], opened;
    nav_chunk_dearer_cells(after, INCREASE_ANY, task->before->edit_number, worse);
    for (int y = 0; y < CHUNK; y++) worse[y] |= before->cells->open[y] & ~after->cells->open[y];
    for (int y = 0; y < CHUNK && before->edges != after->edges; y++)
        worse[y] |= nav_edges_differing(before, after, y, &opened);
    for (int top = 0; top < CHUNK; top += BLOCK) {
        uint64_t any = 0;
        for (int y = top; y < top + BLOCK; y++) any |= worse[y];
        for (int x = 0; any; x += BLOCK, any >>= BLOCK) {
            int place = top * CHUNK + x;
            if (!(uint8_t)any || place < task->next_block) continue;
            uint64_t cells = 0;
            for (int y = 0; y < BLOCK; y++)
                cells |= (uint64_t)(uint8_t)(worse[top + y] >> x) << y * BLOCK;
            suspect_block(task, chunk, block_number(x, top), cells);
            task->next_block = place + 1;
            if (spend(task->search, 0)) return NAV_PENDING;
        }
    }
    return NAV_OK;
}

static nav_result find_suspects(nav_search *search, stale_task *task) {
    while (task->suspects_all && !task->next_watches.is_done) {
        size_t count =
            nav_registry_visit_some(&task->watches->by_key, &task->next_watches, suspect_any, task);
        if (spend(search, 100 * (int64_t)count)) return NAV_PENDING;
    }
    while (task->next_edited < task->edited.count) {
        TRY(suspect_chunk(task, task->edited.items[task->next_edited]));
        task->next_edited++;
        task->next_block = 0;
        if (spend(search, 200)) return NAV_PENDING;
    }
    return NAV_OK;
}

static int compare_keys(const void *left, const void *right) {
    const nav_watch *a = *(const nav_watch *const *)left, *b = *(const nav_watch *const *)right;
    int order = strcmp(a->label, b->label);
    return order ? order : strcmp(a->record.id, b->record.id);
}

static bool is_stale(nav_search *search, const nav_watch *watch, const nav_grid *before) {
    grid_view *view = search_view(search);
    nav_body body = watch->body;
    const nav_grid_def *old = &before->def, *new = &search_grid(search)->def;
    // A wider body depends on cells that its footprint does not hold.
    if (!body.has_radius && !body.size && new->radius > old->radius) return true;
    bool has_lost_diagonals = new->diagonal == NAV_DIAGONAL_NEVER && old->diagonal != new->diagonal;
    if (nav_find_profile(before, body.profile) >= FIRST_FOLLOWER &&
        nav_find_profile(search_grid(search), body.profile) < FIRST_FOLLOWER)
        return true;
    if (nav_open_view(search, body) != NAV_OK) return true;
    for (size_t i = watch->point_count > 1; i < watch->point_count; i++) {
        nav_point from = watch->points[i ? i - 1 : 0], to = watch->points[i];
        spend(search, 3 * cast_effort(&view->body, from, to));
        if (!nav_leg_is_open(view, from, to) ||
            nav_leg_got_dearer(view, from, to, before->edit_number))
            return true;
        if (has_lost_diagonals && nav_leg_is_slanted(view, from, to)) return true;
    }
    return false;
}

static void list_key(stale_task *task, const char *key) {
    size_t size = strlen(key) + 1;
    char *copy = arena_take(&task->search->scratch, size);
    if (copy) ARRAY_PUSH(&task->search->scratch, &task->keys, memcpy(copy, key, size));
}

static nav_result step(nav_search *search, void *state) {
    stale_task *task = state;
    TRY(find_suspects(search, task));
    if (!task->sort.compare &&
        !nav_sort_begin(search, &task->sort, task->suspects.items, task->suspects.count,
                        sizeof(nav_watch *), compare_keys))
        return NAV_NO_MEMORY;
    TRY(nav_sort_step(search, &task->sort));
    while (task->next_suspect < task->suspects.count) {
        const nav_watch **watch = &task->suspects.items[task->next_suspect++];
        if (watch > task->suspects.items && watch[-1] == *watch) continue;
        if (is_stale(search, *watch, task->before)) list_key(task, (*watch)->label);
        if (spend(search, 100)) return NAV_PENDING;
    }
    task->stale = (nav_stale){task->keys.items, task->keys.count};
    return NAV_OK;
}

static void clean_up(void *state) {
    release(((stale_task *)state)->before);
}

static const task_kind kind = {step, clean_up, sizeof(stale_task)};

nav_result nav_stale_begin(nav_search *search, const nav_watches *watches, const nav_grid *before,
                           const nav_grid *after) {
    retain(before);
    stale_task *task = nav_task_start(search, &kind, after);
    if (!task) {
        release(before);
        return nav_task_begun(search, NAV_NO_MEMORY);
    }
    *task = (stale_task){.search = search, .watches = watches, .before = before};
    task->suspects_all =
        before->def.diagonal != after->def.diagonal || before->def.radius != after->def.radius;
    for (int count = MIN(before->profile_count, after->profile_count);
         nav_watches_count(watches) && task->profile < count; task->profile++)
        nav_tree_compare(&grid_map(before, task->profile)->chunk_tree,
                         &grid_map(after, task->profile)->chunk_tree, note_edited, task);
    if (nav_watches_count(watches)) compare_followers(task, after);
    return nav_task_begun(search, NAV_OK);
}

const nav_stale *nav_stale_result(const nav_search *search) {
    return &((stale_task *)nav_task_finished(search, &kind))->stale;
}
