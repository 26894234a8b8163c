// What crowds and trees have in common: they are put, found, listed and deleted by name.
#include "api/crowds.h"

const void *find_named(const roster *r, const char *name, failure *error) {
    if (!check_name(r->kind->noun, name, error)) return NULL;
    const void *object = roster_find(r, name);
    if (!object)
        fail(error, CODE_NOT_FOUND, "the grid has no %s named \"%s\"", r->kind->noun, name);
    return object;
}

bool check_room(const roster *r, const char *name, uint64_t most, failure *error) {
    return check_name(r->kind->noun, name, error) &&
           check_limit(r->kind->plural, r->entries.count + !roster_find(r, name), most,
                       r->kind->flag, error);
}

bool check_restored(const roster *r, const char *name, uint64_t most, failure *error) {
    if (!roster_find(r, name)) return check_room(r, name, most, error);
    return fail_invalid(error, "%s: \"%s\" is there twice", r->kind->noun, name);
}

void delete_named(call *c, roster *r, const char *name) {
    if (check_name(r->kind->noun, name, &c->error))
        ((Navd__V1__DeleteResponse *)c->reply)->deleted =
            roster_remove(&c->service->world, r, name);
}

static void release_roll(call *c) {
    roll_release(&c->service->world, c->state);
}

const roll *list_named(call *c, const roster *r) {
    roll *taken = call_state(c, sizeof *taken, release_roll);
    if (taken && !roll_take(taken, r, &c->arena)) fail_memory(&c->error);
    return c->error.code ? NULL : taken;
}
