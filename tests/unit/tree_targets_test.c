// Trees that ask for the nearest of many targets.
#include "support/scene.h"

#include <stdio.h>

static nav_target *scatter_targets(scene *s, size_t count) {
    nav_target *targets = scratch(count, sizeof *targets);
    nav_op *ops = scratch(count, sizeof *ops);
    for (size_t i = 0; i < count; i++) {
        char *id = scratch(24, 1);
        snprintf(id, 24, "t%zu", i);
        targets[i] = (nav_target){id, POINT(random_between(0, 63), random_between(0, 63)),
                                  1u << random_between(0, 31)};
        ops[i] = (nav_op){NAV_OP_PUT_TARGET, .target = targets[i]};
    }
    s->grid = edited_by(s->grid, ops, count);
    return targets;
}

SEEDED_TEST(a_group_test_agrees_with_a_scan_of_every_target, 20) {
    size_t count = random_between(1, 600);
    uint32_t groups = (uint32_t)random_bits() >> random_between(0, 28) | 1;
    const nav_node nodes[] = {
        {NAV_NODE_SEQUENCE, NULL, (uint32_t[]){1, 2}, 2},
        {NAV_NODE_WITHIN, .target = {NAV_MARK_GROUP, .number = groups}, .distance = 4},
        {NAV_NODE_EMIT, .event = "near"}};
    const nav_behaviour *tree = tree_from(nodes, COUNT(nodes));
    scene *s = new_scene(open_grid(64, 64), NULL);
    const nav_target *targets = scatter_targets(s, count);
    for (int id = 0; id < 100; id++)
        add_agent(s, id, random_real(1, 63), random_real(1, 63), 0)->tree = tree;
    run_for(s, 2 * s->dt);
    for (int id = 0; id < 100; id++) {
        bool is_near = false;
        for (const nav_target *each = targets; each < targets + count; each++)
            is_near |= each->groups & groups &&
                       distance_to(s, id, each->at.point.x, each->at.point.y) <= 4;
        CHECK_EQUAL(s->agents[id].events[NAV_EVENT_EMIT], 2 * is_near);
    }
}

// The most work units that any one slice of a step takes, when each is given one.
static int64_t longest_slice(const scene *s) {
    nav_step_input input = next_input(s);
    nav_step *step = nav_step_create(s->crowd, s->grid, &input);
    int64_t longest = 0;
    for (size_t parts; (parts = nav_step_next_phase(step));)
        for (size_t part = 0; part < parts; part++) {
            nav_result result = nav_part_begin(search, step, part);
            do {
                int64_t before = nav_search_spent(search);
                result = nav_search_step(search, 1);
                if (nav_search_spent(search) - before > longest)
                    longest = nav_search_spent(search) - before;
            } while (result == NAV_PENDING);
            CHECK(result == NAV_OK && nav_part_end(search, step, part) == NAV_OK);
        }
    nav_step_destroy(step);
    return longest;
}

TEST(no_slice_grows_with_group_tests_times_targets) {
    enum { TESTS = 200, TARGETS = 4000 };
    uint32_t children[TESTS];
    nav_node nodes[TESTS + 1] = {{NAV_NODE_SELECTOR, NULL, children, TESTS}};
    for (uint32_t i = 1; i <= TESTS; i++) {
        children[i - 1] = i;
        nodes[i] = (nav_node){NAV_NODE_WITHIN, .target = {NAV_MARK_GROUP, .number = ~i}};
    }
    scene *s = new_scene(open_grid(64, 64), NULL);
    scatter_targets(s, TARGETS);
    add_agent(s, 0, 30.5, 30.5, 0.4)->tree = tree_from(nodes, COUNT(nodes));
    CHECK(longest_slice(s) < 50 * TARGETS);
}
