// Derived data that is shared between bodies, revisions and starts saves work and changes no
// answer.
#include "support/oracle.h"

static nav_grid *cluttered_level(int side) {
    nav_op ops[200];
    for (size_t i = 0; i < COUNT(ops); i++)
        ops[i] = set_op(block_shape(random_between(6, side - 12), random_between(6, side - 12),
                                    random_between(1, 4), random_between(1, 4)),
                        0);
    return edited_by(open_grid(side, side), ops, COUNT(ops));
}

static int64_t work_of(const nav_grid *grid, nav_path_query query) {
    path_of(grid, query);
    return nav_search_spent(search);
}

static nav_path_query disc_along_the_top(double radius) {
    nav_path_query query = between(CELL(3, 3), CELL(55, 3));
    query.body = DISC(radius);
    return query;
}

TEST(discs_of_nearly_one_radius_share_their_moves) {
    nav_grid *level = cluttered_level(128);
    int64_t first = work_of(level, disc_along_the_top(0.72));
    CHECK(work_of(level, disc_along_the_top(0.725)) < first / 10);
}

TEST(a_small_edit_mends_a_discs_moves) {
    nav_grid *level = cluttered_level(128);
    int64_t first = work_of(level, disc_along_the_top(1));
    nav_grid *room = edited(level, obstacle_op("a", block_shape(30, 3, 1, 1), 0));
    CHECK(work_of(room, disc_along_the_top(1)) < first / 4);
}

// Some revisions are never searched, so their changes add up.
SEEDED_TEST(mended_moves_are_those_made_afresh, 30) {
    model map = random_world(140);
    nav_body body = DISC(random_real(0.5, one_in(4) ? 7 : 2) * map.def.cell_size);
    float *mended = scratch(2 * map.count, sizeof *mended), *fresh = mended + map.count;
    uint8_t *turns = scratch(2 * map.count, 1);
    nav_rect all = {map.def.first_cell.col, map.def.first_cell.row, map.cols, map.rows};
    for (int round = 0; round < 5; round++, edit_randomly(&map)) {
        if (one_in(4)) continue;
        nav_goal goal = {place_of(&map, random_between(0, map.count - 1))};
        nav_field_def def = {&goal, 1, .body = body, .snap = 20 * map.def.cell_size};
        FINISH(nav_field_begin(search, map.grid, &def));
        nav_field_read(keep_field(nav_field_result(search)), all, turns, mended);
        FINISH(nav_field_begin(search, keep_grid(nav_grid_without_caches(map.grid)), &def));
        nav_field_read(keep_field(nav_field_result(search)), all, turns + map.count, fresh);
        CHECK(memcmp(mended, fresh, map.count * sizeof *fresh) == 0);
        CHECK(memcmp(turns, turns + map.count, map.count) == 0);
    }
}

// A pen in the corner, which a link leaves and nothing enters.
static nav_grid *level_with_a_drop(void) {
    nav_op ops[] = {set_op(block_shape(250, 250, 6, 1), 0),
                    set_op(block_shape(250, 250, 1, 6), 0),
                    {.kind = NAV_OP_PUT_LINK, .link = {"drop", CELL(253, 253), CELL(247, 253), 6}}};
    return edited_by(cluttered_level(256), ops, COUNT(ops));
}

TEST(one_flood_answers_every_start_that_cannot_get_past_a_drop) {
    nav_grid *level = level_with_a_drop();
    int64_t first = work_of(level, between(CELL(1, 1), CELL(254, 254)));
    nav_path_query other = between(CELL(200, 2), CELL(254, 254));
    CHECK(work_of(level, other) < first / 100);
    CHECK_EQUAL(path_of(level, other).status, NAV_PATH_UNREACHABLE);
    CHECK(cost_between(level, 254, 254, 1, 1) > 0);
    CHECK_EQUAL(cost_between(level, 252, 254, 254, 254), 2);
    other.partial = true;
    CHECK_EQUAL(path_of(level, other).cost,
                path_of(keep_grid(nav_grid_without_caches(level)), other).cost);
}

// Each strip is entered from the one before, so there are more floods than a revision keeps.
TEST(floods_are_right_when_there_is_no_room_to_keep_them) {
    nav_grid *level = open_grid(240, 60);
    for (int x = 10; x < 130; x += 10)
        level = edited(level,
                       (nav_op){.kind = NAV_OP_SET_EXITS,
                                .exits = {block_shape(x, 0, 1, 60), NAV_EXIT_ALL ^ NAV_EXIT_WEST}});
    for (int round = 0; round < 2; round++)
        for (int x = 15; x < 130; x += 10) {
            nav_path_query query = between(CELL(x, 30), CELL(0, 30));
            query.partial = true;
            CHECK_EQUAL(path_of(level, query).cost, 5);
        }
}
