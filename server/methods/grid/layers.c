// The methods that return a value for every cell of a grid.
#include "methods/handlers.h"

// GetCells

static const nav_layer layers[] = {
    [NAVD__V1__GET_CELLS_REQUEST__LAYER__COST] = NAV_LAYER_COST,
    [NAVD__V1__GET_CELLS_REQUEST__LAYER__TERRAIN] = NAV_LAYER_TERRAIN,
    [NAVD__V1__GET_CELLS_REQUEST__LAYER__CLEARANCE] = NAV_LAYER_CLEARANCE,
    [NAVD__V1__GET_CELLS_REQUEST__LAYER__REGION] = NAV_LAYER_REGION,
    [NAVD__V1__GET_CELLS_REQUEST__LAYER__HEIGHT] = NAV_LAYER_HEIGHT,
    [NAVD__V1__GET_CELLS_REQUEST__LAYER__EXITS] = NAV_LAYER_EXITS,
    [NAVD__V1__GET_CELLS_REQUEST__LAYER__AREA] = NAV_LAYER_AREA,
};

enum { LARGEST_EXACT_FLOAT = 1 << 24 };

static nav_result begin_cells(task *t, nav_search *search) {
    const Navd__V1__GetCellsRequest *request = t->call->request;
    Navd__V1__GetCellsResponse *reply = t->call->reply;
    nav_rect area = {reply->col, reply->row, (int32_t)reply->cols, (int32_t)reply->rows};
    int32_t floor;
    if (!read_floor(t->call->grid, request->floor, &floor, &t->error)) return NAV_INVALID;
    area = nav_floor_area(t->call->grid, floor, area);
    void *values = task_allocate(t, area_cells(area), sizeof(float));
    if (!values) return NAV_NO_MEMORY;
    reply->cost_floats = (ProtobufCBinaryData){area_cells(area) * sizeof(float), values};
    return nav_layer_window_begin(search, t->call->grid, layers[request->layer], BODY_OF(request),
                                  area, values);
}

static bool regions_to_floats(task *t, int64_t budget) {
    ProtobufCBinaryData *values = &((Navd__V1__GetCellsResponse *)t->call->reply)->cost_floats;
    uint8_t *at = t->state ? t->state : values->data, *end = values->data + values->len;
    for (; at < end && budget-- > 0; at += sizeof(float)) {
        uint32_t region;
        memcpy(&region, at, sizeof region);
        if (region > LARGEST_EXACT_FLOAT)
            return !fail(&t->error, CODE_RESOURCE_EXHAUSTED,
                         "the grid has too many regions to number them in float32; use Probe");
        memcpy(at, &(float){(float)region}, sizeof(float));
    }
    t->state = at;
    return at == end;
}

static void convert_regions(call *c) {
    call_work(c, 0, regions_to_floats, NULL);
}

// From the end, since the floats take the place of the bytes.
static bool bytes_to_floats(task *t, int64_t budget) {
    ProtobufCBinaryData *values = &((Navd__V1__GetCellsResponse *)t->call->reply)->cost_floats;
    uint8_t *at = t->state ? t->state : values->data + values->len / sizeof(float);
    while (at > values->data && budget-- > 0) {
        float value = *--at;
        memcpy(values->data + (size_t)(at - values->data) * sizeof value, &value, sizeof value);
    }
    t->state = at;
    return at == values->data;
}

static void convert_bytes(call *c) {
    call_work(c, 0, bytes_to_floats, NULL);
}

void get_cells(call *c) {
    static const core_task copy = {begin_cells, NULL};
    const Navd__V1__GetCellsRequest *request = c->request;
    bool is_regions = layers[request->layer] == NAV_LAYER_REGION;
    bool is_bytes =
        layers[request->layer] == NAV_LAYER_EXITS || layers[request->layer] == NAV_LAYER_AREA;
    Navd__V1__GetCellsResponse *reply = c->reply;
    nav_rect area;
    if (!read_window(c->grid, WINDOW_OF(request), &area, &c->error)) return;
    reply->revision = revision_of(c->grid);
    WRITE_AREA(reply, area);
    if (!is_regions && (request->has_radius_case || request->agent_size))
        fail_invalid(&c->error, "%s is set, but layer is not REGION",
                     request->agent_size ? "agentSize" : "radius");
    else
        call_core(c, area_cells(area), &copy,
                  is_regions ? convert_regions
                  : is_bytes ? convert_bytes
                             : NULL);
}

// GetBuildable

static nav_result begin_buildable(task *t, nav_search *search) {
    const Navd__V1__GetBuildableRequest *request = t->call->request;
    Navd__V1__GetBuildableResponse *reply = t->call->reply;
    nav_rect area = grid_area(t->call->grid);
    reply->revision = revision_of(t->call->grid);
    WRITE_AREA(reply, area);
    nav_guard guard;
    if (!read_guard(request->keep_connected, t->arena, &guard, &t->error)) return NAV_INVALID;
    reply->mask = (ProtobufCBinaryData){area_cells(area), task_allocate(t, area_cells(area), 1)};
    if (!reply->mask.data) return NAV_NO_MEMORY;
    return nav_buildable_begin(search, t->call->grid, &guard, reply->mask.data);
}

void get_buildable(call *c) {
    static const core_task mark = {begin_buildable, NULL};
    call_core(c, area_cells(grid_area(c->grid)), &mark, NULL);
}
