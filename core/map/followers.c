// The list of a grid's followers, which revisions share until an edit changes one.
#include "map/grid.h"

#include <string.h>

static void destroy_follower(void *object) {
    follower *old = object;
    release(old->costs);
    release(old->own_chunks.root);
    nav_free(old);
}

static void destroy_list(void *object) {
    follower_list *old = object;
    for (int i = 0; i < old->count; i++) release(old->items[i]);
    nav_free(old);
}

static void destroy_caches(void *object) {
    follower_caches *old = object;
    for (int i = 0; i < old->count; i++) {
        release(lazy_get(&old->items[i].regions));
        release(lazy_get(&old->items[i].wide_masks));
    }
    nav_free(old);
}

// The place of the first follower whose name is not before `name`.
static int place_of(const follower_set *set, const char *name) {
    int low = 0;
    for (int high = follower_count(set); low < high;) {
        int middle = (low + high) / 2;
        if (strcmp(follower_name(set->list->items[middle]), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int nav_followers_find(const follower_set *set, const char *name) {
    int index = place_of(set, name);
    return index < follower_count(set) && !strcmp(follower_name(set->list->items[index]), name)
               ? index
               : -1;
}

bool nav_followers_copy(nav_memory *memory, follower_set *copy, const follower_set *source) {
    if (!follower_count(source)) return true;
    *copy = (follower_set){retain(source->list), retain(source->caches),
                           nav_follower_maps_create(memory, source->list->count)};
    return copy->maps;
}

void nav_followers_clear(follower_set *set) {
    release(set->list);
    release(set->caches);
    nav_follower_maps_destroy(set->maps);
    *set = (follower_set){0};
}

// Gives the set a list of its own, with room for one more.
static follower_list *copy_list(nav_memory *memory, follower_set *set) {
    int count = follower_count(set);
    follower_list *list = counted_create(
        memory, sizeof *list + (size_t)(count + 1) * sizeof *list->items, destroy_list);
    if (!list) return NULL;
    list->count = count;
    for (int i = 0; i < count; i++) list->items[i] = retain(set->list->items[i]);
    release(set->list);
    set->list = list;
    return list;
}

follower *nav_followers_own(nav_memory *memory, follower_set *set, int index) {
    if (is_shared(set->list) && !copy_list(memory, set)) return NULL;
    const follower **slot = &((follower_list *)set->list)->items[index], *old = *slot;
    if (!is_shared(old)) return (follower *)old;
    follower *own = nav_alloc(memory, sizeof *own);
    if (!own) return NULL;
    *own = (follower){.head = {1, destroy_follower},
                      .costs = retain(old->costs),
                      .own_chunks = tree_copy(&old->own_chunks),
                      .extent = old->extent,
                      .bytes = old->bytes,
                      .last_cheaper_edit = old->last_cheaper_edit,
                      .known_until = old->known_until,
                      .extra_cheaper_cells = old->extra_cheaper_cells};
    release(old);
    *slot = own;
    return own;
}

static follower *insert(nav_memory *memory, follower_set *set, int index, int depth) {
    follower_list *list = copy_list(memory, set);
    follower *added = list ? nav_alloc(memory, sizeof *added) : NULL;
    if (!added) return NULL;
    *added = (follower){.head = {1, destroy_follower}, .own_chunks = {NULL, depth}};
    for (int i = list->count++; i > index; i--) list->items[i] = list->items[i - 1];
    list->items[index] = added;
    return added;
}

bool nav_followers_put(nav_memory *memory, follower_set *set, const area_costs *costs, int depth) {
    int index = nav_followers_find(set, costs->record.id);
    follower *own = index < 0 ? insert(memory, set, place_of(set, costs->record.id), depth)
                              : nav_followers_own(memory, set, index);
    if (!own) return false;
    retain(costs);
    release(own->costs);
    own->costs = costs;
    return true;
}

bool nav_followers_remove(nav_memory *memory, follower_set *set, int index) {
    follower_list *list = copy_list(memory, set);
    if (!list) return false;
    release(list->items[index]);
    for (list->count--; index < list->count; index++) list->items[index] = list->items[index + 1];
    return true;
}

bool nav_followers_renew_caches(nav_memory *memory, follower_set *set) {
    int count = follower_count(set);
    bool has_maps = set->caches && set->caches->count >= count;
    follower_caches *caches =
        nav_alloc_zeroed(memory, 1, sizeof *caches + (size_t)count * sizeof *caches->items);
    if (!caches) return false;
    counted_init(&caches->head, destroy_caches);
    caches->count = count;
    release(set->caches);
    set->caches = caches;
    if (has_maps) return true;
    nav_follower_maps_destroy(set->maps);
    return (set->maps = nav_follower_maps_create(memory, count));
}

void nav_grid_following_profiles(const nav_grid *grid, nav_following_profile *profiles) {
    for (int i = 0; i < follower_count(&grid->followers); i++) {
        const area_costs *costs = grid_follower(grid, i)->costs;
        profiles[i] = (nav_following_profile){costs->record.id, costs->items, costs->count};
    }
}

int nav_carry_profile(const nav_grid *before, const nav_grid *after, int profile) {
    if (profile < FIRST_FOLLOWER || before->followers.list == after->followers.list) return profile;
    return MAX(nav_find_profile(after, nav_grid_profile(before, (size_t)profile)), 0);
}
