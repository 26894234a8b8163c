// The task that makes a version of a field: find its seeds, then repair its cells. A fleeing
// field first does that for the field to its threats, which gives its own seeds.
#include "field/flee.h"
#include "field/repair.h"
#include "field/seeds.h"
#include "moves/grid_task.h"

typedef struct {
    const nav_field *old; // retained
    nav_field *field;
    seed_builder seed_builder;
    refuge_search refuge_search;
    repair repair;
    bool skips_cells;
} field_task;

static void record_change(nav_field *field, const nav_field *old, changed_area area) {
    const nav_grid_def *before = &old->grid->def, *after = &field->grid->def;
    if (before->epoch != after->epoch || before->revision >= after->revision) return;
    field->change_count = MIN(old->change_count + 1, (size_t)NAV_FIELD_HISTORY);
    field->changes[0] = (field_change){before->revision, area};
    memcpy(field->changes + 1, old->changes, (field->change_count - 1) * sizeof *old->changes);
}

// Makes a field that leads to the goals of the definition.
static nav_result seek_goals(nav_search *search, field_task *task, nav_field *field,
                             const nav_field *old) {
    if (!field->seeds) {
        TRY(nav_seeds_step(search, &task->seed_builder, &field->seeds));
        nav_repair_begin(search, &task->repair, field, old, task->seed_builder.greatest);
    }
    return nav_repair_step(search, &task->repair);
}

static nav_result flee_goals(nav_search *search, field_task *task) {
    nav_field *field = task->field;
    if (!field->seeds) {
        TRY(seek_goals(search, task, (nav_field *)field->threats,
                       task->old ? task->old->threats : NULL));
        TRY(nav_refuges_step(search, &task->refuge_search, field->threats, &field->seeds));
        nav_repair_begin(search, &task->repair, field, task->old, task->refuge_search.greatest);
    }
    return nav_repair_step(search, &task->repair);
}

static nav_result step(nav_search *search, void *state) {
    field_task *task = state;
    nav_field *field = task->field;
    if (field == task->old || task->skips_cells) return NAV_OK;
    TRY(field->threats ? flee_goals(search, task) : seek_goals(search, task, field, task->old));
    if (!task->old) return NAV_OK;
    spend(search, nav_spread_change(&task->repair.changed, field->map->floors));
    record_change(field, task->old, task->repair.changed);
    return NAV_OK;
}

static void clean_up(void *state) {
    field_task *task = state;
    release(task->old);
    release(task->field);
}

static const task_kind kind = {step, clean_up, sizeof(field_task)};

static nav_result add_threats(nav_search *search, nav_field *field, const nav_field *old) {
    nav_field_def def = field->spec->def;
    def.flee = def.any_angle = false;
    field_spec *spec = old && old->threats ? retain(old->threats->spec) : NULL;
    if (!spec) TRY(nav_field_spec_create(search, &def, &spec));
    field->threats = nav_field_create(field->grid, field->map, spec);
    release(spec);
    return field->threats ? NAV_OK : NAV_NO_MEMORY;
}

static nav_result begin_version(nav_search *search, field_task *task, const field_spec *spec) {
    TRY(nav_open_view(search, spec->def.body));
    task->field = nav_field_create(search_grid(search), search_view(search)->map, spec);
    if (!task->field) return NAV_NO_MEMORY;
    TRY(nav_check_need_sight(search, spec->def.need_sight, spec->def.within, &spec->def.eye));
    if (spec->def.flee && !task->skips_cells) TRY(add_threats(search, task->field, task->old));
    nav_seeds_begin(search, &task->seed_builder, &spec->def);
    return NAV_OK;
}

typedef enum { WHOLE_FIELD, FOR_BAKE, DEFINITION_ONLY } purpose;

static nav_result begin_new(nav_search *search, const nav_grid *grid, const nav_field_def *def,
                            purpose wanted) {
    field_task *task = nav_task_start(search, &kind, grid);
    field_spec *spec;
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_field_spec_create(search, def, &spec));
    spec->is_for_bake = wanted == FOR_BAKE;
    task->skips_cells = wanted == DEFINITION_ONLY;
    nav_result result = begin_version(search, task, spec);
    release(spec);
    return result;
}

static nav_result begin_update(nav_search *search, const nav_grid *grid, const nav_field *old) {
    retain(old);
    field_task *task = nav_task_start(search, &kind, grid);
    if (!task) {
        release(old);
        return NAV_NO_MEMORY;
    }
    task->old = old;
    if (old->grid != grid || !old->seeds) return begin_version(search, task, old->spec);
    task->field = retain(old);
    return NAV_OK;
}

nav_result nav_field_begin(nav_search *search, const nav_grid *grid, const nav_field_def *def) {
    return nav_task_begun(search, begin_new(search, grid, def, WHOLE_FIELD));
}

nav_result nav_field_define_begin(nav_search *search, const nav_grid *grid,
                                  const nav_field_def *def) {
    return nav_task_begun(search, begin_new(search, grid, def, DEFINITION_ONLY));
}

nav_result nav_landmark_field_begin(nav_search *search, const nav_grid *grid,
                                    const nav_field_def *def) {
    return nav_task_begun(search, begin_new(search, grid, def, FOR_BAKE));
}

nav_result nav_field_update_begin(nav_search *search, const nav_grid *grid,
                                  const nav_field *field) {
    return nav_task_begun(search, begin_update(search, grid, field));
}

nav_field *nav_field_result(nav_search *search) {
    return retain(((field_task *)nav_task_finished(search, &kind))->field);
}
