// Uses the C client against the daemon at the address in argv[1], and a server that never answers
// at argv[2]. c.test.mjs starts all three.
#include <navd/field.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { COLS = 37, ROWS = 23, FIRST_COL = -9, FIRST_ROW = 4, SAMPLES = 6000, DEEP = 20000 };
static const double CELL_SIZE = 0.1, ORIGIN_X = -3.3, ORIGIN_Y = 70.7;

static navd_client *client;

static void check(bool holds, const char *condition, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: %s (%s)\n", line, condition, navd_client_error(client)->message);
    exit(1);
}

static bool failed_with(const char *code) {
    return strcmp(navd_client_error(client)->code, code) == 0;
}

static void call_and_free(const char *method, const ProtobufCMessage *request) {
    void *reply = navd_call(client, method, request);
    CHECK(reply != NULL);
    navd_free(reply);
}

static Navd__V1__Grid__Layout layout; // of the grid that is made next

static void make_grid_and_field(int32_t cols) {
    uint8_t costs[COLS * ROWS];
    for (size_t i = 0; i < sizeof costs; i++) costs[i] = (uint8_t)(lrand48() % 6);
    costs[0] = costs[1] = costs[cols] = 1;
    Navd__V1__Point origin = {PROTOBUF_C_MESSAGE_INIT(&navd__v1__point__descriptor), ORIGIN_X,
                              ORIGIN_Y};
    Navd__V1__Cell first = {PROTOBUF_C_MESSAGE_INIT(&navd__v1__cell__descriptor), FIRST_COL,
                            FIRST_ROW};
    Navd__V1__PutGridRequest grid = NAVD__V1__PUT_GRID_REQUEST__INIT;
    grid.grid = "c";
    grid.cols = (uint32_t)cols;
    grid.rows = ROWS;
    grid.has_cell_size_case = NAVD__V1__PUT_GRID_REQUEST__HAS_CELL_SIZE_CELL_SIZE;
    grid.cell_size = CELL_SIZE;
    grid.origin = &origin;
    grid.layout = layout;
    grid.first_cell = &first;
    grid.cost_bytes = (ProtobufCBinaryData){(size_t)cols * ROWS, costs};
    call_and_free("PutGrid", &grid.base);

    Navd__V1__Place at = navd_place(nav_place_cell(FIRST_COL, FIRST_ROW));
    Navd__V1__Goal goal = NAVD__V1__GOAL__INIT, *goals[] = {&goal};
    goal.at = &at;
    Navd__V1__PutFieldRequest field = NAVD__V1__PUT_FIELD_REQUEST__INIT;
    field.grid = "c";
    field.field = "home";
    field.n_goals = 1;
    field.goals = goals;
    field.any_angle = cols != COLS && !layout; // so a copy must also follow a change of kind
    call_and_free("PutField", &field.base);
}

static uint32_t send_edit(void) {
    char *text[] = {lrand48() % 2 ? "#." : "3#"};
    Navd__V1__EditOp__Patch patch = NAVD__V1__EDIT_OP__PATCH__INIT;
    patch.col = FIRST_COL + 3 + (int32_t)(lrand48() % 20);
    patch.row = FIRST_ROW + (int32_t)(lrand48() % ROWS);
    patch.n_text = 1;
    patch.text = text;
    uint8_t sides[12];
    for (size_t i = 0; i < sizeof sides; i++) sides[i] = lrand48() % 2 ? 15 : 13;
    if (!layout && lrand48() % 2) {
        patch.n_text = 0;
        patch.cols = sizeof sides;
        patch.rows = 1;
        patch.exit_bytes = (ProtobufCBinaryData){sizeof sides, sides};
    }
    Navd__V1__EditOp op = NAVD__V1__EDIT_OP__INIT, *ops[] = {&op};
    op.op_case = NAVD__V1__EDIT_OP__OP_PATCH;
    op.patch = &patch;
    Navd__V1__EditRequest edit = NAVD__V1__EDIT_REQUEST__INIT;
    edit.grid = "c";
    edit.n_ops = 1;
    edit.ops = ops;
    return navd_send(client, "Edit", &edit.base);
}

// Anywhere on or near the grid; as often on, or a hair beside, an edge or a centre.
static double draw_coordinate(double origin, int first, int count) {
    double cells = first - 2 + drand48() * (count + 4),
           hair = ldexp(drand48() - 0.5, -(int)(lrand48() % 50));
    int kind = (int)(lrand48() % 3);
    return origin + CELL_SIZE * (kind ? floor(2 * cells) / 2 + (kind == 2) * hair : cells);
}

// Compares look-ups at SAMPLES points with the daemon's. `heights` may be NULL.
static void compare_samples(const navd_field *field, double *points, float *heights, bool smooth) {
    Navd__V1__SampleFieldRequest request = NAVD__V1__SAMPLE_FIELD_REQUEST__INIT;
    request.grid = field->grid;
    request.field = field->name;
    request.n_points = 2 * SAMPLES;
    request.points = points;
    request.n_heights = heights ? SAMPLES : 0;
    request.heights = heights;
    request.smooth = smooth;
    Navd__V1__SampleFieldResponse *reply = navd_call(client, "SampleField", &request.base);
    CHECK(reply && reply->revision == field->revision);
    int reached = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double x = points[2 * i], y = points[2 * i + 1];
        const navd_field *floor = heights ? navd_field_floor(field, x, y, heights[i]) : field;
        nav_point way = smooth ? navd_field_steer(floor, x, y) : navd_field_direction(floor, x, y);
        CHECK(way.x == reply->directions[2 * i] && way.y == reply->directions[2 * i + 1]);
        CHECK(navd_field_distance(floor, x, y) == reply->distances[i]);
        reached += reply->distances[i] > 0;
    }
    CHECK(reached > SAMPLES / 4);
    navd_free(reply);
}

static void compare_with_daemon(const navd_field *field, bool smooth) {
    static double points[2 * SAMPLES] = {1e300, -1e300};
    for (int i = 1; i < SAMPLES; i++) {
        points[2 * i] = draw_coordinate(ORIGIN_X, FIRST_COL, COLS);
        points[2 * i + 1] = draw_coordinate(ORIGIN_Y, FIRST_ROW, ROWS);
    }
    compare_samples(field, points, NULL, smooth);
}

static void an_edit_with_if_epoch_needs_that_epoch(void) {
    Navd__V1__GetGridRequest get = NAVD__V1__GET_GRID_REQUEST__INIT;
    Navd__V1__EditOp__ClearObstacles clear = NAVD__V1__EDIT_OP__CLEAR_OBSTACLES__INIT;
    Navd__V1__EditOp op = NAVD__V1__EDIT_OP__INIT, *ops[] = {&op};
    Navd__V1__EditRequest edit = NAVD__V1__EDIT_REQUEST__INIT;
    op.op_case = NAVD__V1__EDIT_OP__OP_CLEAR_OBSTACLES;
    op.clear_obstacles = &clear;
    get.grid = edit.grid = "c";
    edit.n_ops = 1;
    edit.ops = ops;
    edit.if_epoch = "another";
    CHECK(!navd_call(client, "Edit", &edit.base) && failed_with("aborted"));
    Navd__V1__Grid *grid = navd_call(client, "GetGrid", &get.base);
    CHECK(grid != NULL);
    edit.if_epoch = grid->epoch;
    call_and_free("Edit", &edit.base);
    navd_free(grid);
}

static void compare_floors_with_daemon(const navd_field *field, bool has_heights) {
    static double points[2 * SAMPLES];
    static float heights[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        points[2 * i] = 22 * drand48() - 1;
        points[2 * i + 1] = floor(144 * drand48()) / 8 - 1;
        heights[i] = (float)(12 * drand48() - 1);
    }
    compare_samples(field, points, has_heights ? heights : NULL, true);
}

static void put_crate_in_tower(float min_height) {
    Navd__V1__Shape__Rect rect = {PROTOBUF_C_MESSAGE_INIT(&navd__v1__shape__rect__descriptor),
                                  3 + 14 * drand48(), 14 * drand48(), 1, 1};
    Navd__V1__Shape shape = NAVD__V1__SHAPE__INIT;
    shape.kind_case = NAVD__V1__SHAPE__KIND_RECT;
    shape.rect = &rect;
    shape.has_min_height_case = NAVD__V1__SHAPE__HAS_MIN_HEIGHT_MIN_HEIGHT;
    shape.min_height = min_height;
    Navd__V1__EditOp__PutObstacle crate = NAVD__V1__EDIT_OP__PUT_OBSTACLE__INIT;
    crate.id = "crate";
    crate.shape = &shape;
    Navd__V1__EditOp op = NAVD__V1__EDIT_OP__INIT, *ops[] = {&op};
    op.op_case = NAVD__V1__EDIT_OP__OP_PUT_OBSTACLE;
    op.put_obstacle = &crate;
    Navd__V1__EditRequest edit = NAVD__V1__EDIT_REQUEST__INIT;
    edit.grid = "tower";
    edit.n_ops = 1;
    edit.ops = ops;
    call_and_free("Edit", &edit.base);
}

// The grid "tower" has four storeys, 3 apart.
static void a_field_matches_the_daemon_on_every_floor(void) {
    navd_field *field = navd_field_fetch(client, "tower", "home");
    CHECK(field && navd_field_height(field, 1, 1) == 9 && isnan(navd_field_height(field, -5, 1)));
    CHECK(navd_field_height(navd_field_floor(field, 1, 1, 4), 1, 1) == 3);
    for (int round = 0; round < 10; round++) {
        compare_floors_with_daemon(field, round % 3);
        put_crate_in_tower((float)round);
        CHECK(navd_field_update(client, field));
    }
    navd_field_destroy(field);
}

static void a_field_matches_the_daemon_through_edits_and_replacement(void) {
    navd_field *field = navd_field_fetch(client, "c", "home");
    CHECK(field && navd_field_distance(field, NAN, 0) == -1);
    for (int round = 0; round < 20; round++) {
        compare_with_daemon(field, round % 2);
        navd_free(navd_wait(client, send_edit()));
        if (round >= 11) layout = (Navd__V1__Grid__Layout)((round - 9) / 2 % 5);
        if (round == 6 || (round >= 11 && round % 2)) make_grid_and_field(COLS - 5);
        CHECK(navd_field_update(client, field));
    }
    navd_field_destroy(field);
    CHECK(!navd_field_fetch(client, "c", "nothing") && failed_with("not_found"));
}

static void a_pipeline_deeper_than_the_daemons_keeps_its_order(void) {
    static uint32_t ids[DEEP];
    Navd__V1__GetCellsRequest get = NAVD__V1__GET_CELLS_REQUEST__INIT;
    get.grid = "c";
    for (int i = 0; i < DEEP; i++)
        ids[i] = i % 2 ? navd_send(client, "GetCells", &get.base) : send_edit();
    CHECK(navd_flush(client));
    for (int i = 0; i < DEEP; i += 2) {
        Navd__V1__GetCellsResponse *cells = navd_wait(client, ids[i + 1]);
        Navd__V1__EditResponse *edit = navd_wait(client, ids[i]);
        CHECK(cells && edit && cells->revision == edit->revision);
        navd_free(cells);
        navd_free(edit);
    }
    CHECK(!navd_wait(client, ids[0]) && failed_with("invalid_argument"));
}

static void events_come_until_they_are_cancelled(void) {
    Navd__V1__StreamEventsRequest request = NAVD__V1__STREAM_EVENTS_REQUEST__INIT;
    request.grid = "c";
    uint32_t id = navd_subscribe(client, "StreamEvents", &request.base);
    navd_free(navd_wait(client, send_edit()));
    navd_answer answer;
    for (int kind = NAVD__V1__EVENT__KIND__OPENED; kind <= NAVD__V1__EVENT__KIND__EDITED; kind++) {
        CHECK(navd_receive(client, -1, &answer) && answer.id == id && answer.is_event);
        CHECK((int)((Navd__V1__Event *)answer.reply)->kind == kind);
        navd_free(answer.reply);
    }
    CHECK(!navd_receive(client, 5, &answer));
    navd_cancel(client, id);
    CHECK(!navd_wait(client, id) && failed_with("canceled"));
}

static void a_crowd_walks_to_its_goal(void) {
    Navd__V1__PutGridRequest grid = NAVD__V1__PUT_GRID_REQUEST__INIT;
    grid.grid = "yard";
    grid.cols = grid.rows = 5;
    call_and_free("PutGrid", &grid.base);
    Navd__V1__PutCrowdRequest put = NAVD__V1__PUT_CROWD_REQUEST__INIT;
    put.grid = "yard";
    put.crowd = "units";
    call_and_free("PutCrowd", &put.base);

    Navd__V1__Place from = navd_place(nav_place_cell(0, 0)), to = navd_place(nav_place_cell(4, 4));
    Navd__V1__CrowdCommand__Add add = NAVD__V1__CROWD_COMMAND__ADD__INIT;
    add.id = 7;
    add.at = &from;
    Navd__V1__CrowdCommand__MoveTo move = NAVD__V1__CROWD_COMMAND__MOVE_TO__INIT;
    move.n_ids = 1;
    move.ids = &add.id;
    move.to = &to;
    Navd__V1__CrowdCommand first = NAVD__V1__CROWD_COMMAND__INIT, second = first;
    first.command_case = NAVD__V1__CROWD_COMMAND__COMMAND_ADD;
    first.add = &add;
    second.command_case = NAVD__V1__CROWD_COMMAND__COMMAND_MOVE_TO;
    second.move_to = &move;
    Navd__V1__StepCrowdRequest step = NAVD__V1__STEP_CROWD_REQUEST__INIT;
    step.grid = "yard";
    step.crowd = "units";
    step.tick = 1;
    step.dt = 3;
    step.n_commands = 2;
    step.commands = (Navd__V1__CrowdCommand *[]){&first, &second};
    Navd__V1__Crowd *crowd = navd_call(client, "StepCrowd", &step.base);
    CHECK(crowd && crowd->n_positions == 2 && crowd->positions[0] > 4.4f);
    CHECK(crowd->n_events == 1 && crowd->events[0]->kind == NAVD__V1__AGENT_EVENT__KIND__ARRIVED);
    navd_free(crowd);
}

static void mistakes_are_named(void) {
    Navd__V1__GetGridRequest request = NAVD__V1__GET_GRID_REQUEST__INIT;
    CHECK(!navd_call(client, "Teleport", &request.base) && failed_with("unimplemented"));
    CHECK(!navd_call(client, "FindPath", &request.base) && failed_with("invalid_argument"));
}

static void a_loop_that_keeps_sending_notices_a_silent_daemon(const char *address) {
    client = navd_client_create(&(navd_client_def){.address = address, .timeout_ms = 1});
    Navd__V1__GetGridRequest request = NAVD__V1__GET_GRID_REQUEST__INIT;
    navd_answer answer;
    int ticks = 0;
    do CHECK(ticks++ < 200 && navd_send(client, "GetGrid", &request.base));
    while (!navd_receive(client, 50, &answer));
    CHECK(!answer.reply && strstr(navd_client_error(client)->message, "silent"));
    navd_client_destroy(client);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    a_loop_that_keeps_sending_notices_a_silent_daemon(argv[2]);
    client = navd_client_create(&(navd_client_def){.address = argv[1], .token = "unasked"});
    srand48(7);
    make_grid_and_field(COLS);
    a_field_matches_the_daemon_through_edits_and_replacement();
    a_field_matches_the_daemon_on_every_floor();
    an_edit_with_if_epoch_needs_that_epoch();
    a_pipeline_deeper_than_the_daemons_keeps_its_order();
    events_come_until_they_are_cancelled();
    a_crowd_walks_to_its_goal();
    mistakes_are_named();
    navd_client_destroy(client);
    return 0;
}
