// Looks up, once per step, what the trees' nodes need of the grid's targets and fields, and of
// the crowd's teams.
#include "crowd/step.h"

typedef struct {
    const nav_grid *grid;
    point_index *index;
} target_list;

static void add_target(void *context, const void *entry) {
    target_list *list = context;
    const nav_target *target = &((const target_record *)entry)->target;
    uint32_t number = (uint32_t)list->index->count++;
    list->index->points[number] =
        (indexed_point){point_of_place(list->grid, target->at), target->groups, number};
    if (list->index->heights)
        list->index->heights[number] =
            nav_storey_at(list->grid, list->index->points[number].point, place_height(target->at))
                .height;
}

static bool has_same_targets(const nav_grid *a, const nav_grid *b) {
    return a->targets.root == b->targets.root &&
           !memcmp(&a->default_map.bounds, &b->default_map.bounds, sizeof(box));
}

static nav_result index_targets(step_worker *worker) {
    const nav_step *step = worker->step;
    nav_crowd *crowd = step->crowd;
    if (!crowd->targets && has_same_targets(step->grid, step->before->grid))
        crowd->targets = retain(step->before->targets);
    if (crowd->targets && crowd->targets == step->before->targets) return NAV_OK;
    if (crowd->targets) return nav_point_index_build(worker->search, crowd->targets);
    crowd->targets =
        nav_point_index_create(step->grid, step->grid->targets.count, step->grid->targets.count);
    if (!crowd->targets) return NAV_NO_MEMORY;
    nav_registry_each(&step->grid->targets, add_target, &(target_list){step->grid, crowd->targets});
    if (spend(worker->search, 40 * (int64_t)crowd->targets->count)) return NAV_PENDING;
    return nav_point_index_build(worker->search, crowd->targets);
}

static bool has_goals(const nav_step *step, const nav_node *node) {
    const nav_named_field *named = node->field ? nav_step_field(step, node->field) : NULL;
    if (node->field && (!named || !named->def->group)) return named;
    return point_index_mask(step->crowd->targets) & (named ? named->def->group : node->group);
}

static node_targets resolve(const nav_step *step, const nav_node *node) {
    const nav_mark *mark = &node->target;
    node_targets found = {.distance = node->distance / step->grid->def.cell_size,
                          .range =
                              mark->range > 0 ? mark->range / step->grid->def.cell_size : INFINITY,
                          .exists = node->kind == NAV_NODE_FOLLOW && has_goals(step, node)};
    const target_record *named = mark->kind == NAV_MARK_TARGET && mark->name
                                     ? nav_registry_find(&step->grid->targets, mark->name)
                                     : NULL;
    if (node->kind == NAV_NODE_FOLLOW || (!named && mark->kind != NAV_MARK_PLACE)) return found;
    nav_place place = named ? named->target.at : mark->place;
    found.point = point_of_place(step->grid, place);
    found.height = place_height(place);
    found.exists = true;
    return found;
}

nav_result nav_resolve_targets(step_worker *worker, size_t index) {
    nav_step *step = worker->step;
    const nav_behaviour *behaviour = step->crowd->trees[index];
    if (!behaviour) return NAV_OK;
    if (behaviour->asks_groups) TRY(index_targets(worker));
    node_targets *all = arena_take(&step->scratch, behaviour->op_count * sizeof *all);
    if (!all) return NAV_NO_MEMORY;
    for (size_t i = 0; i < behaviour->op_count; i++) all[i] = resolve(step, behaviour->ops[i].node);
    spend(worker->search, 40 * (int64_t)behaviour->op_count);
    step->asked_teams |= behaviour->asked_teams;
    step->targets_by_op[index] = all;
    return NAV_OK;
}

nav_result nav_index_teams(step_worker *worker, size_t unused) {
    (void)unused;
    nav_step *step = worker->step;
    if (!step->teams && !(step->teams = nav_crowd_list_teams(step->crowd, step->asked_teams)))
        return NAV_NO_MEMORY;
    return nav_point_index_build(worker->search, step->teams);
}
