// Behaviour trees. They belong to a grid, so a level's clones have them too.
#include "methods/crowd/crowds.h"
#include "methods/handlers.h"

enum { NODE_EFFORT = 256 };

// Returns a reference, or NULL with task->error set.
static nav_behaviour *compile(task *t, const Navd__V1__PutTreeRequest *given) {
    const nav_node *nodes;
    nav_behaviour *tree = NULL;
    if (read_nodes(given, t->arena, &nodes, &t->error) && task_search(t))
        task_accept(t, nav_behaviour_compile(t->search, nodes, given->n_nodes, &tree));
    return tree;
}

static void release_tree(call *c) {
    nav_behaviour_release(*(nav_behaviour **)c->state);
}

static bool compile_request(task *t, int64_t budget) {
    (void)budget;
    *(nav_behaviour **)t->call->state = compile(t, t->call->request);
    return true;
}

static void install_tree(call *c) {
    char *name = ((Navd__V1__PutTreeRequest *)c->request)->tree;
    ((Navd__V1__Tree *)c->reply)->name = name;
    if (!name_map_put(&c->service->world, &c->slot->trees, name, *(nav_behaviour **)c->state))
        fail_memory(&c->error);
}

void put_tree(call *c) {
    const Navd__V1__PutTreeRequest *request = c->request;
    if (check_room(&c->slot->trees, request->tree, c->service->settings->max_trees, &c->error) &&
        (name_map_find(&c->slot->trees, request->tree) || call_may_grow(c, USE_GROWTH)) &&
        call_state(c, sizeof(nav_behaviour *), release_tree))
        call_work(c, request->n_nodes * NODE_EFFORT, compile_request, install_tree);
}

void get_tree(call *c) {
    Navd__V1__Tree *reply = c->reply;
    reply->name = ((Navd__V1__GetTreeRequest *)c->request)->tree;
    const nav_behaviour *tree = find_named(&c->slot->trees, reply->name, &c->error);
    if (tree && !(reply->nodes = describe_nodes(&c->arena, tree, &reply->n_nodes)))
        fail_memory(&c->error);
}

void list_trees(call *c) {
    Navd__V1__ListTreesResponse *reply = c->reply;
    const name_list *all = list_named(c, &c->slot->trees);
    if (!all) return;
    reply->trees = message_create_list(&c->arena, &navd__v1__tree__descriptor, all->count);
    if (!reply->trees) fail_memory(&c->error);
    for (size_t i = 0; reply->trees && i < all->count; i++)
        reply->trees[reply->n_trees++]->name = all->entries[i].name;
}

void delete_tree(call *c) {
    delete_named(c, &c->slot->trees, ((Navd__V1__DeleteTreeRequest *)c->request)->tree);
}

// Snapshots

bool save_trees(arena *a, const name_list *trees, Navd__V1__SnapshotContents *out) {
    out->trees = message_create_list(a, &navd__v1__put_tree_request__descriptor, trees->count);
    for (size_t i = 0; out->trees && i < trees->count; i++) {
        Navd__V1__PutTreeRequest *saved = out->trees[out->n_trees++];
        saved->tree = trees->entries[i].name;
        saved->nodes = describe_nodes(a, trees->entries[i].object, &saved->n_nodes);
        if (!saved->nodes) return false;
    }
    return out->trees != NULL;
}

bool load_trees(task *t, const Navd__V1__SnapshotContents *in, name_map *trees) {
    for (size_t i = 0; i < in->n_trees && !t->error.code; i++) {
        const char *name = in->trees[i]->tree;
        if (!check_restored(trees, name, t->call->service->settings->max_trees, &t->error)) break;
        nav_behaviour *tree = compile(t, in->trees[i]);
        if (tree && !name_map_add(trees, name, tree)) fail_memory(&t->error);
        nav_behaviour_release(tree);
    }
    return !t->error.code;
}
