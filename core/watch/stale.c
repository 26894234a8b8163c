// Finds the watches under the cells that an edit closed or made dearer, and checks each of those
// exactly.
#include "body/cast.h"
#include "path/check.h"
#include "search/input.h"
#include "watch/watch.h"

#include <stdlib.h>

typedef struct {
    nav_search *search;
    const nav_watches *watches;
    const nav_grid *before; // retained
    ARRAY(const site *) edited;
    size_t next_edited;
    ARRAY(const nav_watch *) suspects;
    size_t next_suspect;
    ARRAY(const char *) keys;
    nav_stale stale;
} stale_task;

static void note_edited(void *context, const void *before, const void *after) {
    stale_task *task = context;
    const site *old = before, *new = after;
    if (old && new && old->cells != new->cells &&
        tree_get(&task->watches->chunks, new->chunk.col, new->chunk.row))
        ARRAY_PUSH(&task->search->scratch, &task->edited, new);
}

static void suspect_square(stale_task *task, watched_chunk *chunk, int number, uint64_t worse) {
    if (!(chunk->covered[number] & worse)) return;
    chunk->covered[number] = 0;
    for (const footprint *print = chunk->prints[number]; print; print = print->next) {
        chunk->covered[number] |= print->cells;
        if (print->cells & worse) ARRAY_PUSH(&task->search->scratch, &task->suspects, print->watch);
        spend(task->search, 30);
    }
}

static void suspect_chunk(stale_task *task, const site *after) {
    watched_chunk *chunk = tree_get(&task->watches->chunks, after->chunk.col, after->chunk.row);
    const cell_block *before = site_at(&task->before->ground, after->chunk)->cells;
    uint64_t worse[CHUNK];
    nav_site_risen(after, task->before->tick, worse);
    for (int top = 0; top < CHUNK; top += PATCH) {
        uint64_t any = 0;
        for (int y = top; y < top + PATCH; y++)
            any |= worse[y] |= before->open[y] & ~after->cells->open[y];
        for (int x = 0; any; x += PATCH, any >>= PATCH) {
            uint64_t cells = 0;
            for (int y = 0; (uint8_t)any && y < PATCH; y++)
                cells |= (uint64_t)(uint8_t)(worse[top + y] >> x) << y * PATCH;
            suspect_square(task, chunk, patch_number(x, top), cells);
        }
    }
}

static int compare_keys(const void *left, const void *right) {
    return strcmp((*(const nav_watch *const *)left)->record.id,
                  (*(const nav_watch *const *)right)->record.id);
}

static bool is_stale(nav_search *search, const nav_watch *watch, uint64_t tick) {
    view *scene = &search->view;
    if (nav_open_view(search, watch->body) != NAV_OK) return true;
    for (size_t i = watch->point_count > 1; i < watch->point_count; i++) {
        nav_point from = watch->points[i ? i - 1 : 0], to = watch->points[i];
        spend(search, 3 * cast_effort(&scene->walker, from, to));
        if (!nav_leg_is_open(scene, from, to) || nav_leg_has_risen(scene, from, to, tick))
            return true;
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
    while (task->next_edited < task->edited.count) {
        suspect_chunk(task, task->edited.items[task->next_edited++]);
        if (task->next_edited == task->edited.count && task->suspects.count)
            qsort(task->suspects.items, task->suspects.count, sizeof(nav_watch *), compare_keys);
        if (spend(search, 200)) return NAV_PENDING;
    }
    while (task->next_suspect < task->suspects.count) {
        const nav_watch **watch = &task->suspects.items[task->next_suspect++];
        if (watch > task->suspects.items && watch[-1] == *watch) continue;
        if (is_stale(search, *watch, task->before->tick)) list_key(task, (*watch)->record.id);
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
    if (nav_watches_count(watches))
        nav_tree_compare(&before->ground.sites, &after->ground.sites, note_edited, task);
    return nav_task_begun(search, NAV_OK);
}

const nav_stale *nav_stale_result(const nav_search *search) {
    return &((stale_task *)nav_task_finished(search, &kind))->stale;
}
