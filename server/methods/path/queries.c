// The questions about a map that are one task of core's each.
#include <math.h>

#include "methods/handlers.h"

// CheckPath

static nav_result begin_check(task *t, nav_search *search) {
    const Navd__V1__CheckPathRequest *request = t->call->request;
    const nav_grid *grid = t->call->grid;
    nav_check_query query = {.body = BODY_OF(request),
                             .revision = request->revision,
                             .has_epoch = *request->epoch != '\0'};
    if (!read_points("points", request->points, request->n_points, &query.points,
                     &query.point_count, &t->error) ||
        !read_point_heights(request->heights, request->n_heights, query.point_count, &query.heights,
                            &t->error))
        return NAV_INVALID;
    // To callers an epoch is any string, so one that is not this grid's is simply another.
    char epoch[EPOCH_SIZE];
    write_epoch(grid, epoch);
    query.epoch = nav_grid_definition(grid)->epoch + (strcmp(epoch, request->epoch) != 0);
    return nav_check_begin(search, grid, &query);
}

static void read_check(task *t, nav_search *search) {
    static const Navd__V1__CheckPathResponse__State states[] = {
        [NAV_CHECK_FRESH] = NAVD__V1__CHECK_PATH_RESPONSE__STATE__FRESH,
        [NAV_CHECK_CHANGED] = NAVD__V1__CHECK_PATH_RESPONSE__STATE__CHANGED,
        [NAV_CHECK_BLOCKED] = NAVD__V1__CHECK_PATH_RESPONSE__STATE__BLOCKED,
    };
    const nav_check *check = nav_check_result(search);
    Navd__V1__CheckPathResponse *reply = t->call->reply;
    reply->state = states[check->state];
    reply->revision = revision_of(t->call->grid);
    if (check->state != NAV_CHECK_BLOCKED) return;
    reply->has_segment_case = NAVD__V1__CHECK_PATH_RESPONSE__HAS_SEGMENT_SEGMENT;
    reply->segment = (uint32_t)check->segment;
}

void check_path(call *c) {
    static const core_task check = {begin_check, read_check};
    call_core(c, 0, &check, NULL);
}

// Flood

static nav_result begin_flood(task *t, nav_search *search) {
    const Navd__V1__FloodRequest *request = t->call->request;
    uint64_t most = t->call->service->settings->max_flood;
    nav_flood_query query = {
        .max_cost = request->has_max_cost_case ? request->max_cost : INFINITY,
        .body = BODY_OF(request),
        .snap = request->snap,
        .avoid_count = request->n_avoid,
        .parents = request->parents,
        .max_cells = request->max_cells && request->max_cells < most ? request->max_cells : most};
    if (!read_place("from", request->from, &query.from, &t->error) ||
        !read_avoid(request->avoid, request->n_avoid, t->arena, &query.avoid, &t->error) ||
        !read_stops(STOPS_OF(request), t->arena, &query.stops, &t->error))
        return NAV_INVALID;
    return nav_flood_begin(search, t->call->grid, &query);
}

static void write_parents(task *t, const nav_flood *found, Navd__V1__FloodResponse *reply) {
    size_t crossed = found->crossed_count;
    if (!check_limit("crossed cells", crossed, t->call->service->settings->max_flood, "--max-flood",
                     &t->error))
        return;
    reply->n_parents = found->count;
    reply->parents = task_copy(t, found->parents, found->count, sizeof *found->parents);
    reply->n_crossed = 2 * crossed;
    reply->crossed = task_copy(t, found->cells + found->count, crossed, sizeof *found->cells);
    reply->n_crossed_parents = crossed;
    reply->crossed_parents =
        task_copy(t, found->parents + found->count, crossed, sizeof *found->parents);
}

static void read_flood(task *t, nav_search *search) {
    const nav_flood *found = nav_flood_result(search);
    Navd__V1__FloodResponse *reply = t->call->reply;
    if (found->truncated &&
        found->count != ((Navd__V1__FloodRequest *)t->call->request)->max_cells) {
        fail(&t->error, CODE_RESOURCE_EXHAUSTED,
             "the flood has over %zu cells; lower maxCost or give maxCells (see --max-flood)",
             found->count);
        return;
    }
    reply->revision = revision_of(t->call->grid);
    reply->n_cells = 2 * found->count;
    reply->cells = task_copy(t, found->cells, found->count, sizeof *found->cells);
    reply->n_costs = found->count;
    reply->costs = task_copy(t, found->costs, found->count, sizeof *found->costs);
    reply->n_heights = found->heights ? found->count : 0;
    reply->heights = task_copy(t, found->heights, reply->n_heights, sizeof *found->heights);
    reply->start_blocked = found->start_blocked;
    reply->start_snapped = found->start_snapped;
    reply->truncated = found->truncated;
    if (found->parents) write_parents(t, found, reply);
}

void flood(call *c) {
    static const core_task spread = {begin_flood, read_flood};
    call_core(c, 0, &spread, NULL);
}

// TestSight

static nav_result begin_sight(task *t, nav_search *search) {
    const Navd__V1__TestSightRequest *request = t->call->request;
    nav_sight_query query = {.segments = (const nav_point *)request->segments,
                             .segment_count = request->n_segments / 4,
                             .body = BODY_OF(request),
                             .avoid_count = request->n_avoid,
                             .has_eye_height = request->has_eye_height_case != 0,
                             .eye_height = request->eye_height,
                             .slide = request->slide};
    if (request->n_segments % 4)
        fail_invalid(&t->error, "segments: has %zu numbers, but must be fours of x0,y0,x1,y1",
                     request->n_segments);
    else if (read_point_heights(request->heights, request->n_heights, 2 * query.segment_count,
                                &query.heights, &t->error) &&
             read_avoid(request->avoid, request->n_avoid, t->arena, &query.avoid, &t->error))
        return nav_sight_begin(search, t->call->grid, &query);
    return NAV_INVALID;
}

static void read_sight(task *t, nav_search *search) {
    const nav_sight *sights = nav_sight_result(search);
    Navd__V1__TestSightResponse *reply = t->call->reply;
    reply->revision = revision_of(t->call->grid);
    const Navd__V1__TestSightRequest *request = t->call->request;
    reply->n_clear = request->n_segments / 4;
    reply->n_stops = 2 * reply->n_clear;
    reply->clear = task_allocate(t, reply->n_clear, sizeof *reply->clear);
    reply->stops = task_allocate(t, reply->n_stops, sizeof *reply->stops);
    for (size_t i = 0; reply->clear && reply->stops && i < reply->n_clear; i++) {
        reply->clear[i] = sights[i].clear;
        reply->stops[2 * i] = sights[i].stop.x;
        reply->stops[2 * i + 1] = sights[i].stop.y;
    }
    if (!request->slide || nav_grid_floor_count(t->call->grid) == 1) return;
    reply->heights = task_allocate(t, reply->n_clear, sizeof *reply->heights);
    for (size_t i = 0; reply->heights && i < reply->n_clear; i++)
        reply->heights[reply->n_heights++] = sights[i].height;
}

void test_sight(call *c) {
    static const core_task sweep = {begin_sight, read_sight};
    call_core(c, 0, &sweep, NULL);
}

// GetVisible

static nav_result begin_visible(task *t, nav_search *search) {
    const Navd__V1__GetVisibleRequest *request = t->call->request;
    nav_visible_query query = {.range = request->has_range_case ? request->range : INFINITY,
                               .angle = request->angle,
                               .eye = EYE_OF(request, request->profile),
                               .avoid_count = request->n_avoid,
                               .max_cells = t->call->service->settings->max_flood};
    if (request->facing) query.facing = (nav_point){request->facing->x, request->facing->y};
    if (!read_place("from", request->from, &query.from, &t->error) ||
        !read_avoid(request->avoid, request->n_avoid, t->arena, &query.avoid, &t->error))
        return NAV_INVALID;
    return nav_visible_begin(search, t->call->grid, &query);
}

static void read_visible(task *t, nav_search *search) {
    const nav_visible *seen = nav_visible_result(search);
    Navd__V1__GetVisibleResponse *reply = t->call->reply;
    if (seen->truncated) {
        fail(&t->error, CODE_RESOURCE_EXHAUSTED,
             "over %zu cells are in sight; lower range (see --max-flood)", seen->count);
        return;
    }
    reply->revision = revision_of(t->call->grid);
    reply->n_cells = 2 * seen->count;
    reply->cells = task_copy(t, seen->cells, seen->count, sizeof *seen->cells);
}

void get_visible(call *c) {
    static const core_task look = {begin_visible, read_visible};
    call_core(c, 0, &look, NULL);
}

// Probe

typedef struct probe_result {
    Navd__V1__ProbeResponse__Result message;
    Navd__V1__Cell cell;
    Navd__V1__Point centre, stand, nearest;
} probe_result;

static nav_result begin_probe(task *t, nav_search *search) {
    const Navd__V1__ProbeRequest *request = t->call->request;
    nav_probe_query query = {.place_count = request->n_places, .body = BODY_OF(request)};
    if (!read_places("places", request->places, request->n_places, t->arena, &query.places,
                     &t->error))
        return NAV_INVALID;
    return nav_probe_begin(search, t->call->grid, &query);
}

static Navd__V1__ProbeResponse__Result *write_probe(const nav_grid *grid, const nav_probe *found,
                                                    probe_result *room) {
    Navd__V1__ProbeResponse__Result *out = &room->message;
    navd__v1__probe_response__result__init(out);
    out->cell = write_cell(found->cell, &room->cell);
    out->centre = write_point(found->centre, &room->centre);
    out->cost = found->cost;
    out->clearance = found->clearance;
    out->fits = found->fits;
    out->region = found->region;
    if (!isnan(found->height)) SET_OPTIONAL(out, height, found->height);
    if (found->has_stand) out->stand = write_point(found->stand, &room->stand);
    if (found->has_nearest) out->nearest = write_point(found->nearest, &room->nearest);
    if (nav_grid_floor_count(grid) == 1) return out;
    SET_OPTIONAL(out, floor, (uint32_t)found->floor);
    if (found->has_nearest) SET_OPTIONAL(out, nearest_height, found->nearest_height);
    return out;
}

static void read_probe(task *t, nav_search *search) {
    const nav_probe *found = nav_probe_result(search);
    Navd__V1__ProbeResponse *reply = t->call->reply;
    reply->revision = revision_of(t->call->grid);
    reply->n_results = ((Navd__V1__ProbeRequest *)t->call->request)->n_places;
    reply->results = task_allocate(t, reply->n_results, sizeof *reply->results);
    probe_result *rooms = task_allocate(t, reply->n_results, sizeof *rooms);
    for (size_t i = 0; reply->results && rooms && i < reply->n_results; i++)
        reply->results[i] = write_probe(t->call->grid, &found[i], &rooms[i]);
}

void probe(call *c) {
    static const core_task look = {begin_probe, read_probe};
    call_core(c, 0, &look, NULL);
}

// GetRandomPlaces

static nav_result begin_random(task *t, nav_search *search) {
    const Navd__V1__GetRandomPlacesRequest *request = t->call->request;
    nav_random_query query = {.body = BODY_OF(request),
                              .snap = request->snap,
                              .within = request->has_within_case ? request->within : INFINITY,
                              .count = request->has_count_case ? request->count : 1,
                              .seed = request->seed,
                              .avoid_count = request->n_avoid};
    if (!read_place("from", request->from, &query.from, &t->error) ||
        !read_avoid(request->avoid, request->n_avoid, t->arena, &query.avoid, &t->error))
        return NAV_INVALID;
    return nav_random_begin(search, t->call->grid, &query);
}

static void read_random(task *t, nav_search *search) {
    const nav_random_places *drawn = nav_random_result(search);
    Navd__V1__GetRandomPlacesResponse *reply = t->call->reply;
    reply->revision = revision_of(t->call->grid);
    reply->n_points = reply->n_cells = 2 * drawn->count;
    reply->points = task_copy(t, drawn->points, drawn->count, sizeof *drawn->points);
    reply->cells = task_copy(t, drawn->cells, drawn->count, sizeof *drawn->cells);
    reply->n_heights = drawn->heights ? drawn->count : 0;
    reply->heights = task_copy(t, drawn->heights, reply->n_heights, sizeof *drawn->heights);
    reply->start_blocked = drawn->start_blocked;
}

void get_random_places(call *c) {
    static const core_task draw = {begin_random, read_random};
    call_core(c, 0, &draw, NULL);
}
