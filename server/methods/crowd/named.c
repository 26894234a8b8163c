// What crowds and trees have in common: they are put, found, listed and deleted by name.
#include "methods/crowd/crowds.h"

const void *find_named(const name_map *r, const char *name, failure *error) {
    if (!check_name(r->kind->noun, name, error)) return NULL;
    const void *object = name_map_find(r, name);
    if (!object)
        fail(error, CODE_NOT_FOUND, "the grid has no %s named \"%s\"", r->kind->noun, name);
    return object;
}

bool check_room(const name_map *r, const char *name, uint64_t most, failure *error) {
    return check_name(r->kind->noun, name, error) &&
           check_limit(r->kind->plural, r->entries.count + !name_map_find(r, name), most,
                       r->kind->flag, error);
}

bool check_restored(const name_map *r, const char *name, uint64_t most, failure *error) {
    if (!name_map_find(r, name)) return check_room(r, name, most, error);
    return fail_invalid(error, "%s: \"%s\" is there twice", r->kind->noun, name);
}

void delete_named(call *c, name_map *r, const char *name) {
    if (check_name(r->kind->noun, name, &c->error))
        ((Navd__V1__DeleteResponse *)c->reply)->deleted =
            name_map_remove(&c->service->world, r, name);
}

static void release_roll(call *c) {
    name_list_release(&c->service->world, c->state);
}

const name_list *list_named(call *c, const name_map *r) {
    name_list *taken = call_state(c, sizeof *taken, release_roll);
    if (taken && !name_list_take(taken, r, &c->arena)) fail_memory(&c->error);
    return c->error.code ? NULL : taken;
}
