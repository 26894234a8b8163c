#include "scene.h"

#include <stdio.h>

enum { MOST_TRAIL_POINTS = 1 << 20 };

struct trail_point {
    uint32_t id;
    float x, y;
};

static void end_scene(void *object) {
    nav_crowd_release(((scene *)object)->crowd);
    free(((scene *)object)->trail);
    free(object);
}

scene *new_scene(const nav_grid *grid, const nav_crowd_def *def) {
    nav_crowd_def usual = nav_crowd_defaults();
    scene *s = calloc(1, sizeof *s);
    CHECK(s);
    s->grid = grid;
    s->crowd = nav_crowd_create(grid, def ? def : &usual);
    s->dt = 0.05;
    if (getenv("NAV_TRAILS")) s->trail = malloc(MOST_TRAIL_POINTS * sizeof *s->trail);
    return at_end(end_scene, s);
}

nav_command *command_for(scene *s, nav_command_kind kind, uint32_t first_id, size_t count) {
    uint32_t *ids = scratch(count + 1, sizeof *ids);
    for (size_t i = 0; i < count; i++) ids[i] = first_id + i;
    CHECK(s->command_count < COUNT(s->commands));
    nav_command *command = memset(&s->commands[s->command_count++], 0, sizeof *command);
    command->kind = kind;
    command->ids = ids;
    command->id_count = count;
    return command;
}

nav_agent_def *add_agent(scene *s, uint32_t id, double x, double y, double radius) {
    nav_agent_def *def = &command_for(s, NAV_COMMAND_ADD, 0, 0)->add;
    *def = nav_agent_defaults();
    def->id = id;
    def->at = nav_place_point(x, y);
    def->body = (nav_body){.has_radius = true, .radius = radius};
    return def;
}

void send_to(scene *s, uint32_t first_id, size_t count, double x, double y) {
    command_for(s, NAV_COMMAND_MOVE_TO, first_id, count)->to = nav_place_point(x, y);
}

void teleport(scene *s, uint32_t id, double x, double y) {
    nav_point *point = scratch(1, sizeof *point);
    *point = (nav_point){x, y};
    command_for(s, NAV_COMMAND_SET_POSITIONS, id, 1)->points = point;
}

static void release_tree(void *tree) {
    nav_behaviour_release(tree);
}

const nav_behaviour *tree_from(const nav_node *nodes, size_t count) {
    nav_behaviour *tree;
    CHECK_EQUAL(nav_behaviour_compile(search, nodes, count, &tree), NAV_OK);
    return at_end(release_tree, tree);
}

void edit_scene(scene *s, nav_op op) {
    FINISH(nav_edit_begin(search, s->grid, &(nav_edit){.ops = &op, .op_count = 1}));
    s->grid = keep_grid(nav_grid_retain(nav_edit_result(search)->grid));
    s->was_edited = true;
}

void paint(scene *s, nav_rect area, float cost) {
    edit_scene(s, (nav_op){NAV_OP_SET, .set = {{NAV_SHAPE_CELLS, .cells = area}, cost}});
}

void put_target(scene *s, const char *id, double x, double y) {
    edit_scene(s, (nav_op){NAV_OP_PUT_TARGET, .target = {id, nav_place_point(x, y), 1}});
}

nav_step_input next_input(const scene *s) {
    return (nav_step_input){.tick = nav_crowd_statistics(s->crowd).tick + 1,
                            .dt = s->dt,
                            .commands = s->commands,
                            .command_count = s->command_count,
                            .fields = &s->field,
                            .field_count = s->field.name != NULL};
}

static double apart(nav_point a, nav_point b) {
    return hypot(a.x - b.x, a.y - b.y);
}

static float cost_near(const scene *s, const nav_agent *agent, nav_cell cell) {
    nav_place at = nav_place_at_height(POINT(agent->position.x, agent->position.y), agent->height);
    return nav_floor_cost(s->grid, NULL, nav_grid_floor_at(s->grid, at), cell);
}

static void check_walls(const scene *s, const nav_agent *agent) {
    const nav_grid_def *def = nav_grid_definition(s->grid);
    nav_cell own = nav_grid_cell_at(s->grid, agent->position);
    int reach = (int)(agent->radius / def->cell_size) + 1;
    CHECK(cost_near(s, agent, own) > 0);
    for (int row = own.row - reach; row <= own.row + reach; row++)
        for (int col = own.col - reach; col <= own.col + reach; col++) {
            if (cost_near(s, agent, (nav_cell){col, row}) > 0) continue;
            nav_point centre = nav_grid_centre(s->grid, (nav_cell){col, row});
            double dx = fmax(fabs(centre.x - agent->position.x) - def->cell_size / 2, 0);
            double dy = fmax(fabs(centre.y - agent->position.y) - def->cell_size / 2, 0);
            CHECK(hypot(dx, dy) >= agent->radius - 1e-6 * def->cell_size);
        }
}

static void check_rounded_position(const scene *s, size_t index) {
    nav_agent agent = nav_crowd_agent(s->crowd, index);
    float rounded[2];
    nav_crowd_float_position(s->crowd, index, rounded);
    CHECK(apart(agent.position, (nav_point){rounded[0], rounded[1]}) < 1e-4);
    agent.position = (nav_point){rounded[0], rounded[1]};
    check_walls(s, &agent);
}

static void check_motion(const scene *s, const tracked *was, const nav_agent *now) {
    double most = fmax(was->max_speed, apart(was->now.velocity, (nav_point){0})) * (1 + 1e-5);
    CHECK(apart(now->velocity, (nav_point){0}) <= most);
    CHECK(apart(now->velocity, was->now.velocity) <= was->max_accel * s->dt + 1e-5 * most);
    CHECK_NEAR(apart(now->facing, (nav_point){0}), 1, 1e-5);
    if (was->is_placed || s->was_edited) return;
    CHECK(apart(now->position, was->now.position) <= most * s->dt + 1e-6);
    CHECK(now->changed || (apart(now->position, was->now.position) == 0 &&
                           apart(now->velocity, was->now.velocity) == 0));
}

static void note_command(scene *s, const nav_command *command) {
    if (command->kind == NAV_COMMAND_ADD)
        s->agents[command->add.id] = (tracked){.max_speed = command->add.max_speed,
                                               .max_accel = command->add.max_accel,
                                               .is_airborne = command->add.body.profile,
                                               .is_present = true,
                                               .is_placed = true};
    for (size_t i = 0; i < command->id_count; i++) {
        tracked *each = &s->agents[command->ids[i]];
        each->is_placed |= command->kind == NAV_COMMAND_SET_POSITIONS;
        each->is_placed |= command->kind == NAV_COMMAND_CONFIGURE && command->configure.has_radius;
        each->is_present &= command->kind != NAV_COMMAND_REMOVE;
        if (command->kind == NAV_COMMAND_CONFIGURE && command->configure.has_max_speed)
            each->max_speed = command->configure.max_speed;
    }
}

static size_t note_events(scene *s, size_t index) {
    nav_event events[NAV_MAX_AGENT_EVENTS];
    size_t count = nav_crowd_events(s->crowd, index, events);
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(s->emitted);
        s->agents[events[i].id].events[events[i].kind]++;
        if (events[i].name)
            snprintf(s->emitted + used, sizeof s->emitted - used, "%s ", events[i].name);
    }
    return count;
}

static void note_overlaps(scene *s, size_t count) {
    nav_agent all[128];
    for (size_t i = 0; i < count && count <= COUNT(all); i++) {
        all[i] = nav_crowd_agent(s->crowd, i);
        for (size_t k = 0; k < i; k++) {
            double dx = all[i].position.x - all[k].position.x,
                   radii = all[i].radius + all[k].radius;
            if (fabs(dx) < radii)
                s->worst_overlap =
                    fmax(s->worst_overlap, 1 - apart(all[i].position, all[k].position) / radii);
        }
    }
}

static void observe(scene *s) {
    nav_crowd_stats stats = nav_crowd_statistics(s->crowd);
    size_t events = 0;
    for (size_t i = 0; i < stats.agents; i++) {
        nav_agent now = nav_crowd_agent(s->crowd, i);
        tracked *each = &s->agents[now.id];
        CHECK(each->is_present && (!i || nav_crowd_agent(s->crowd, i - 1).id < now.id));
        int links = each->events[NAV_EVENT_LINK];
        events += note_events(s, i);
        each->is_placed |= each->events[NAV_EVENT_LINK] > links;
        if (!each->is_airborne) check_walls(s, &now);
        if (!each->is_airborne && i % 8 == 0) check_rounded_position(s, i);
        check_motion(s, each, &now);
        each->now = now;
        each->is_placed = false;
        if (s->trail && s->trail_count < MOST_TRAIL_POINTS)
            s->trail[s->trail_count++] =
                (struct trail_point){now.id, now.position.x, now.position.y};
    }
    CHECK_EQUAL(stats.events, events);
    note_overlaps(s, stats.agents);
}

void tick(scene *s) {
    nav_step_input input = next_input(s);
    nav_step *step = nav_step_create(s->crowd, s->grid, &input);
    for (size_t parts; (parts = nav_step_next_phase(step));)
        for (size_t left = parts, first = random_bits() % parts; left--;) {
            FINISH(nav_part_begin(search, step, (first + left) % parts));
            CHECK_EQUAL(nav_part_end(search, step, (first + left) % parts), NAV_OK);
        }
    nav_crowd_release(s->crowd);
    s->crowd = nav_step_result(step);
    nav_step_destroy(step);
    for (size_t i = 0; i < s->command_count; i++) note_command(s, &s->commands[i]);
    observe(s);
    s->command_count = 0;
    s->was_edited = false;
    s->time += s->dt;
}

void reload(scene *s) {
    size_t size = nav_crowd_save(s->crowd, s->grid, NULL);
    uint8_t *bytes = scratch(size, 1);
    CHECK_EQUAL(nav_crowd_save(s->crowd, s->grid, bytes), size);
    uint64_t hash = crowd_hash(s->crowd);
    nav_crowd_release(s->crowd);
    s->crowd = NULL;
    if (nav_crowd_load(search, s->grid, bytes, size, &s->crowd) != NAV_OK)
        fail_at(__FILE__, __LINE__, "%s", nav_search_error(search));
    CHECK(crowd_hash(s->crowd) == hash);
}

void run_for(scene *s, double seconds) {
    for (double end = s->time + seconds - 1e-9; s->time < end;) tick(s);
}

static bool have_all_arrived(const scene *s) {
    for (int id = 0; id < SCENE_AGENTS; id++)
        if (s->agents[id].is_present && !s->agents[id].events[NAV_EVENT_ARRIVED]) return false;
    return true;
}

bool run_until_arrived(scene *s, double seconds) {
    double end = s->time + seconds - 1e-9;
    do tick(s);
    while (s->time < end && !have_all_arrived(s));
    return have_all_arrived(s);
}

double speed_of(const scene *s, uint32_t id) {
    return apart(s->agents[id].now.velocity, (nav_point){0});
}

double distance_to(const scene *s, uint32_t id, double x, double y) {
    return apart(s->agents[id].now.position, (nav_point){x, y});
}

static uint64_t stir(uint64_t hash, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

uint64_t crowd_hash(const nav_crowd *crowd) {
    uint64_t hash = nav_crowd_statistics(crowd).events;
    for (size_t i = 0; i < nav_crowd_statistics(crowd).agents; i++) {
        nav_agent a = nav_crowd_agent(crowd, i);
        double values[] = {a.id,         a.position.x, a.position.y, a.velocity.x,
                           a.velocity.y, a.facing.x,   a.facing.y,   a.changed};
        for (size_t k = 0; k < COUNT(values); k++) hash = stir(hash, values[k]);
    }
    return hash;
}

static void draw_agent(FILE *file, const scene *s, uint32_t id) {
    const nav_agent *last = &s->agents[id].now;
    fprintf(file, "<g stroke='hsl(%u,80%%,40%%)' stroke-width='.04' fill='none'><polyline points='",
            id * 47 % 360);
    for (size_t i = 0; i < s->trail_count; i++)
        if (s->trail[i].id == id) fprintf(file, "%.3f,%.3f ", s->trail[i].x, s->trail[i].y);
    fprintf(file, "'/><circle cx='%f' cy='%f' r='%f' fill='#fffc'/></g>\n", last->position.x,
            last->position.y, last->radius);
}

void draw_trails(const scene *s, const char *name) {
    if (!s->trail) return;
    char path[1024];
    const nav_grid_def *def = nav_grid_definition(s->grid);
    snprintf(path, sizeof path, "%s/%s.svg", getenv("NAV_TRAILS"), name);
    printf("%s: %.2f s, worst overlap %.3f\n", path, s->time, s->worst_overlap);
    FILE *file = fopen(path, "w");
    CHECK(file);
    fprintf(file, "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d'>\n", def->cols,
            def->rows);
    for (int i = 0; i < def->cols * def->rows; i++) {
        float cost = nav_grid_cost(s->grid, (nav_cell){i % def->cols, i / def->cols});
        fprintf(file, "<rect x='%d' y='%d' width='1' height='1' fill='%s'/>\n", i % def->cols,
                i / def->cols,
                cost == 1 ? "#fff"
                : cost    ? "#db9"
                          : "#444");
    }
    for (uint32_t id = 0; id < SCENE_AGENTS; id++)
        if (s->agents[id].is_present) draw_agent(file, s, id);
    fputs("</svg>\n", file);
    fclose(file);
}
