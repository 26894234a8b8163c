// How well crowds move, over seeded sizes, angles and mirror images.
#include "support/scene.h"
#include "support/trial.h"

typedef enum { TOGETHER, ONE_BY_ONE, IN_BOX, IN_SHAPE, BY_FIELD } manner;

static trial *varied(trial plan) {
    trial_vary(&plan, random_between(0, TRIAL_MIRRORS - 1), random_bits());
    return memcpy(scratch(1, sizeof plan), &plan, sizeof plan);
}

static void send(scene *s, const trial *plan, manner how) {
    size_t size = how == ONE_BY_ONE ? 1 : plan->group_size;
    for (size_t id = 0; id < plan->count; id += size) {
        nav_command *order = command_for(s, NAV_COMMAND_MOVE_TO, id, size);
        order->to.point = how == ONE_BY_ONE ? plan->agents[id].place : plan->agents[id].goal;
        order->move.formation = how == IN_BOX     ? NAV_FORMATION_BOX
                                : how == IN_SHAPE ? NAV_FORMATION_KEEP
                                                  : NAV_FORMATION_NONE;
    }
}

static scene *scene_of(const trial *plan, manner how) {
    scene *s = new_scene(open_grid(plan->cols, plan->rows), NULL);
    for (size_t i = 0; i < plan->wall_count; i++) paint(s, plan->walls[i], 0);
    for (size_t id = 0; id < plan->count; id++)
        add_agent(s, id, plan->agents[id].start.x, plan->agents[id].start.y, plan->radius);
    if (how != BY_FIELD) send(s, plan, how);
    if (how == BY_FIELD) put_target(s, "goal", plan->agents->goal.x, plan->agents->goal.y);
    if (how == BY_FIELD) command_for(s, NAV_COMMAND_FOLLOW, 0, plan->count)->follow.group = 1;
    return s;
}

static size_t count_events(const scene *s, size_t agents, nav_event_kind kind) {
    size_t count = 0;
    for (size_t id = 0; id < agents; id++) count += s->agents[id].events[kind];
    return count;
}

// Runs until all have passed the gate, or else until all have arrived.
static trial_meter *measured(scene *s, const trial *plan, bool to_the_end, double seconds) {
    trial_meter *meter = scratch(1, sizeof *meter);
    meter_begin(meter, plan);
    while ((to_the_end ? count_events(s, plan->count, NAV_EVENT_ARRIVED) : meter->passed) <
           plan->count) {
        nav_point positions[TRIAL_AGENTS];
        CHECK(s->time < seconds);
        tick(s);
        for (size_t id = 0; id < plan->count; id++) positions[id] = s->agents[id].now.position;
        meter_observe(meter, positions, s->dt);
    }
    return meter;
}

SEEDED_TEST(any_number_walk_the_straight_way_and_gather_round_the_goal, 6) {
    static const size_t counts[] = {1, 3, 4, 9, 25, 64};
    const trial *plan = varied(trial_march(RANDOM_OF(counts), 0.4, random_real(0, M_PI / 2)));
    scene *s = scene_of(plan, TOGETHER);
    const trial_meter *meter = measured(s, plan, true, 1.2 * 60 / 3.5);
    CHECK(meter->off_line < 2.5 && meter->overlap < 0.15 && meter_detour(meter) < 0.02);
    for (size_t id = 0; id < plan->count; id++)
        CHECK(distance_to(s, id, plan->agents->goal.x, plan->agents->goal.y) <
              0.7 * sqrt(plan->count));
}

SEEDED_TEST(followers_are_not_held_to_eight_directions, 3) {
    const trial *plan = varied(trial_march(4, 0.4, random_real(0.2, 0.6)));
    CHECK(measured(scene_of(plan, BY_FIELD), plan, true, 22)->off_line < 2.5);
}

TEST(an_any_angle_field_leads_straight_from_afar) {
    scene *s = new_scene(open_grid(500, 200), NULL);
    s->field = (nav_named_field){
        "far", &(nav_field_def){&(nav_goal){CELL(482, 182)}, 1, .any_angle = true}};
    add_agent(s, 0, 2.5, 2.5, 0.4);
    command_for(s, NAV_COMMAND_FOLLOW, 0, 1)->follow.field = "far";
    for (s->dt = 2; s->time < 100; tick(s))
        CHECK(s->time == 0 || fabs(s->agents[0].now.position.y - 2.5 -
                                   (s->agents[0].now.position.x - 2.5) * 180 / 480) < 2);
}

SEEDED_TEST(a_block_rounds_a_corner_in_lanes, 1) {
    for (manner how = TOGETHER; how <= BY_FIELD; how++) {
        const trial *plan = varied(trial_corner(random_between(90, 110), random_real(0.4, 0.5)));
        const trial_meter *meter = measured(scene_of(plan, how), plan, false, 26);
        CHECK(meter_rate(meter) >= (how == BY_FIELD ? 9 : 10));
        CHECK(meter->overlap < 0.15 && meter_jitter(meter) < 0.1 && meter_detour(meter) < 0.3);
    }
}

SEEDED_TEST(a_choke_is_used_in_its_whole_width, 2) {
    int width = random_between(3, 6);
    const trial *plan = varied(trial_choke(random_between(50, 80), 0.4, width));
    const trial_meter *meter =
        measured(scene_of(plan, one_in(2) ? TOGETHER : ONE_BY_ONE), plan, false, 30);
    CHECK(meter_rate(meter) >= 1.8 * width);
    CHECK(meter->overlap < 0.15);
    CHECK(meter_jitter(meter) < 0.3);
}

SEEDED_TEST(groups_that_meet_on_open_ground_pass_each_other, 2) {
    const trial *plan = varied(trial_meeting(random_between(16, 40), 0.4, one_in(2)));
    CHECK(measured(scene_of(plan, random_between(TOGETHER, IN_BOX)), plan, false, 28)->overlap <
          0.2);
}

SEEDED_TEST(one_side_backs_out_of_a_long_passage, 3) {
    int each = random_between(1, 25), length = random_between(15, 40);
    const trial *plan =
        varied(trial_passage(each, one_in(3) ? 0.5 : 0.4, random_between(1, 2), length));
    scene *s = scene_of(plan, random_between(TOGETHER, IN_BOX));
    CHECK(measured(s, plan, false, 15 + length + 2 * each)->overlap < 0.25);
}

static void check_in_places(const scene *s, const trial *plan, double slack) {
    for (size_t id = 0; id < plan->count; id++)
        CHECK(distance_to(s, id, plan->agents[id].place.x, plan->agents[id].place.y) < slack);
}

SEEDED_TEST(a_formation_marches_in_shape_at_its_slowest_pace, 3) {
    const trial *plan = varied(trial_march(36, 0.4, random_real(0, M_PI / 2)));
    scene *s = scene_of(plan, IN_SHAPE);
    for (size_t id = 0; id < plan->count; id++) s->commands[id].add.max_speed = id == 7 ? 3 : 6;
    measured(s, plan, false, 14);
    nav_point lead = s->agents[7].now.position, start = plan->agents[7].start;
    for (size_t id = 0; id < plan->count; id++)
        CHECK(distance_to(s, id, lead.x + plan->agents[id].start.x - start.x,
                          lead.y + plan->agents[id].start.y - start.y) < 0.5);
    CHECK(run_until_arrived(s, 1.15 * 60 / 3 - s->time) && s->time > 60 / 3.1);
    check_in_places(s, plan, 0.5);
}

SEEDED_TEST(a_kept_shape_forms_again_behind_a_gap, 2) {
    int side = random_between(4, 6);
    const trial *plan = varied(trial_choke((size_t)side * side, 0.4, random_between(2, 4)));
    scene *s = scene_of(plan, IN_SHAPE);
    CHECK(measured(s, plan, true, 36)->overlap < 0.15);
    run_for(s, 3);
    check_in_places(s, plan, 1);
}

SEEDED_TEST(a_box_forms_again_behind_a_gap, 2) {
    const trial *plan = varied(trial_choke(64, 0.4, random_between(3, 5)));
    scene *s = scene_of(plan, IN_BOX);
    s->commands[plan->count].move.spacing = 2.6 * plan->radius;
    s->commands[plan->count].move.facing = plan->across;
    CHECK(measured(s, plan, true, 28)->overlap < 0.15);
    run_for(s, 1);
    for (size_t place = 0; place < plan->count; place++) {
        double nearest = INFINITY;
        for (size_t id = 0; id < plan->count; id++)
            nearest = fmin(nearest, distance_to(s, id, plan->agents[place].place.x,
                                                plan->agents[place].place.y));
        CHECK(nearest < 0.5);
        CHECK_NEAR(s->agents[place].now.facing.x, plan->across.x, 1e-6);
    }
}
