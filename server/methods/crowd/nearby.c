// FindAgents.
#include <math.h>

#include "methods/crowd/crowds.h"
#include "methods/handlers.h"

enum { MAX_POINTS = 65536, MAX_FOUND = 1 << 20 };

typedef Navd__V1__FindAgentsResponse__Result result_message;

static const nav_crowd *crowd_of(const call *c) {
    return *(const nav_crowd **)c->state;
}

static nav_result begin_nearby(task *t, nav_search *search) {
    const Navd__V1__FindAgentsRequest *request = t->call->request;
    nav_nearby_query query = {.range = request->has_range_case ? request->range : INFINITY,
                              .teams = request->teams,
                              .limit = request->limit ? request->limit : NAV_MAX_NEARBY,
                              .max_total = MAX_FOUND};
    if (!read_points("points", request->points, request->n_points, &query.points,
                     &query.point_count, &t->error) ||
        !read_point_heights(request->heights, request->n_heights, query.point_count, &query.heights,
                            &t->error))
        return NAV_INVALID;
    return nav_nearby_begin(search, crowd_of(t->call), &query);
}

static void read_nearby(task *t, nav_search *search) {
    const nav_nearby *found = nav_nearby_result(search);
    Navd__V1__FindAgentsResponse *reply = t->call->reply;
    size_t count = ((Navd__V1__FindAgentsRequest *)t->call->request)->n_points / 2;
    uint32_t *ids = task_allocate(t, found->starts[count], sizeof *ids);
    double *distances = task_allocate(t, found->starts[count], sizeof *distances);
    reply->tick = nav_crowd_statistics(crowd_of(t->call)).tick;
    reply->results =
        message_create_list(t->arena, &navd__v1__find_agents_response__result__descriptor, count);
    if (!reply->results) fail_memory(&t->error);
    if (t->error.code) return;
    for (size_t i = 0; i < found->starts[count]; i++) {
        ids[i] = found->agents[i].id;
        distances[i] = found->agents[i].distance;
    }
    for (size_t i = 0; i < count; i++) {
        result_message *result = reply->results[reply->n_results++];
        result->n_ids = result->n_distances = found->starts[i + 1] - found->starts[i];
        result->ids = ids + found->starts[i];
        result->distances = distances + found->starts[i];
    }
}

static void end_nearby(call *c) {
    end_crowd_read(c, ((Navd__V1__FindAgentsRequest *)c->request)->crowd, crowd_of(c));
}

void find_agents(call *c) {
    static const core_task find = {begin_nearby, read_nearby};
    const Navd__V1__FindAgentsRequest *request = c->request;
    if (request->n_points / 2 > MAX_POINTS) {
        fail_invalid(&c->error, "points: has %zu points; the most is %d", request->n_points / 2,
                     MAX_POINTS);
        return;
    }
    const nav_crowd *crowd = find_named(&c->slot->crowds, request->crowd, &c->error);
    const nav_crowd **kept = crowd ? call_state(c, sizeof *kept, end_nearby) : NULL;
    if (!kept) return;
    *kept = nav_crowd_retain(crowd);
    call_core(c, 100 * nav_crowd_statistics(crowd).agents, &find, NULL);
}
