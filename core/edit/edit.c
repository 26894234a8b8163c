// An edit: make a draft, then hold it against the edit's conditions.
#include "draft/draft.h"
#include "edit/guard.h"
#include "moves/grid_task.h"

#include <inttypes.h>

typedef struct {
    grid_draft draft;
    nav_edit edit;

    guard_check guard;
    nav_edit_outcome outcome;
} edit_task;

static nav_result check_growth(nav_search *search, const char *what, size_t before, size_t after,
                               size_t limit) {
    if (!limit || after <= limit || after <= before) return NAV_OK;
    return nav_fail(search, NAV_LIMIT, "the edit would leave %zu %s on the grid; the limit is %zu",
                    after, what, limit);
}

static nav_result make_draft(nav_search *search, edit_task *task) {
    nav_result result = nav_draft_step(search, &task->draft);
    size_t index = task->draft.current_op;
    if (result == NAV_INVALID)
        return nav_blame(search, "ops[%zu].%s", index, nav_op_name(task->edit.ops[index].kind));
    TRY(result);
    const nav_grid *before = search_grid(search), *after = task->draft.grid;
    TRY(check_growth(search, "obstacles", before->obstacles.count, after->obstacles.count,
                     task->edit.max_obstacles));
    TRY(check_growth(search, "links", before->links.count, after->links.count, NAV_MAX_LINKS));
    return check_growth(search, "targets", before->targets.count, after->targets.count,
                        task->edit.max_targets);
}

static nav_result step(nav_search *search, void *state) {
    edit_task *task = state;
    const nav_guard *guard = task->edit.keep_connected;
    if (!search_view(search)->grid) {
        TRY(make_draft(search, task));
        if (guard) TRY(nav_guard_open(search, task->draft.grid, guard));
    }
    if (guard) TRY(nav_guard_step(search, &task->guard, guard));
    nav_edit_verdict verdict = task->draft.covers_blocked ? NAV_EDIT_NOT_OPEN : task->guard.verdict;
    bool accepted = verdict == NAV_EDIT_ACCEPTED;
    task->outcome = (nav_edit_outcome){
        .verdict = verdict,
        .grid = accepted ? task->draft.grid : NULL,
        .changed = rect_of_box(accepted ? task->draft.changed : (box){0}),
        .cut_off = task->guard.cut_off,
        .cut_off_count = task->guard.cut_off_count,
    };
    return NAV_OK;
}

static void clean_up(void *state) {
    nav_draft_close(&((edit_task *)state)->draft);
}

static const task_kind kind = {step, clean_up, sizeof(edit_task)};

static nav_result begin(nav_search *search, const nav_grid *grid, const nav_edit *edit) {
    edit_task *task = nav_task_start(search, &kind, grid);
    if (!task) return NAV_NO_MEMORY;
    task->edit = *edit;
    for (size_t i = 0; i < edit->op_count; i++)
        if (nav_check_op(search, grid, &edit->ops[i])) return nav_blame(search, "ops[%zu]", i);
    if (edit->keep_connected) TRY(nav_guard_begin(search, &task->guard, edit->keep_connected));
    if (edit->if_revision && edit->if_revision != grid->def.revision)
        return nav_fail(search, NAV_CONFLICT,
                        "ifRevision is %" PRIu64 ", but the grid is at revision %" PRIu64,
                        edit->if_revision, grid->def.revision);
    TRY(nav_draft_begin(search, &task->draft, grid, edit->ops, edit->op_count));
    task->draft.require_open = edit->require_open;
    return NAV_OK;
}

nav_result nav_edit_begin(nav_search *search, const nav_grid *grid, const nav_edit *edit) {
    return nav_task_begun(search, begin(search, grid, edit));
}

const nav_edit_outcome *nav_edit_result(const nav_search *search) {
    return &((edit_task *)nav_task_finished(search, &kind))->outcome;
}
