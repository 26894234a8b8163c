// DrawGrid: asks for the cells, the path and the field as sub-calls, and draws their replies.
#include "draw/picture.h"
#include "methods/handlers.h"

#define LAYER(name) NAVD__V1__DRAW_GRID_REQUEST__LAYER__##name
#define CELLS_LAYER(name) NAVD__V1__GET_CELLS_REQUEST__LAYER__##name

static nav_result begin_walling(task *t, nav_search *search) {
    const Navd__V1__DrawGridRequest *request = t->call->request;
    const drawing *d = t->call->state;
    nav_shape *shapes = arena_array(t->arena, request->n_avoid, sizeof *shapes);
    if (!shapes) return NAV_NO_MEMORY;
    for (size_t i = 0; i < request->n_avoid; i++)
        if (!read_shape("avoid", request->avoid[i], &shapes[i], &t->error)) return NAV_INVALID;
    return nav_walling_begin(search, t->call->grid, d->profile, shapes, request->n_avoid);
}

static void take_walled(task *t, nav_search *search) {
    ((drawing *)t->call->state)->walled = nav_grid_result(search);
}

static void drop_drawing(call *c) {
    drawing *d = c->state;
    world_discard_grid(&c->service->world, d->walled);
    png_writer_free(&d->png);
}

static void render(call *c) {
    const drawing *d = c->state;
    ((Navd__V1__Picture *)c->reply)->revision = revision_of(c->grid);
    bool is_heavy = d->scale || d->parts[PART_CROWD];
    call_work(c, is_heavy ? EFFORT_HIGH : area_cells(d->area), d->scale ? draw_png : draw_text,
              NULL);
}

static void draw(call *c) {
    static const core_task wall_in = {begin_walling, take_walled};
    const drawing *d = c->state;
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (!d->parts[i] || !d->parts[i]->error.code) continue;
        c->error = d->parts[i]->error;
        return;
    }
    if (((const Navd__V1__DrawGridRequest *)c->request)->n_avoid)
        call_core(c, 0, &wall_in, render);
    else
        render(c);
}

// Copies the fields that the two requests share by name, and returns whether any was set.
static bool copy_options(const message *from, message *to) {
    bool is_any_set = false;
    for (unsigned i = 0; i < from->descriptor->n_fields; i++) {
        const message_field *given = &from->descriptor->fields[i];
        const message_field *own = message_find_field(to->descriptor, text_of(given->name));
        if (!own || own->type == PROTOBUF_C_TYPE_STRING) continue;
        if (field_is_repeated(given) ? !*field_count(from, given) : !field_is_present(from, given))
            continue;
        size_t size = field_is_repeated(own) ? sizeof(void *) : field_value_size(own);
        is_any_set |= field_oneof_case(to, own) ||
                      memcmp(field_storage(to, own), field_storage(from, given), size) != 0;
        memcpy(field_storage(to, own), field_storage(from, given), size);
        if (field_is_repeated(own)) *field_count(to, own) = *field_count(from, given);
        if (field_oneof_case(to, own)) *field_oneof_case(to, own) = own->id;
    }
    return is_any_set;
}

// A field is drawn on its own profile, unless another is named.
static char *profile_drawn(call *c) {
    const Navd__V1__DrawGridRequest *request = c->request;
    const field_entry *field = fields_find(&c->slot->fields, request->field);
    char *own =
        field && !*request->profile
            ? arena_string(&c->arena, text_of(nav_field_definition(field->built)->body.profile))
            : NULL;
    return own ? own : request->profile;
}

static void ask_for_cells(call *c, picture_part part, Navd__V1__GetCellsRequest__Layer layer) {
    const Navd__V1__DrawGridRequest *request = c->request;
    Navd__V1__GetCellsRequest *cells =
        message_create(&c->arena, &navd__v1__get_cells_request__descriptor);
    if (!cells) {
        fail_memory(&c->error);
        return;
    }
    copy_options(&request->base, &cells->base);
    cells->grid = request->grid;
    cells->layer = layer;
    cells->profile = (char *)((drawing *)c->state)->profile;
    if (layer != CELLS_LAYER(REGION)) cells->has_radius_case = cells->agent_size = 0;
    ((drawing *)c->state)->parts[part] = call_spawn(c, method_find(text_of("GetCells")), cells);
}

// No path is drawn on the region layer without `from` or `to`: the body is then for the regions.
static void ask_for_path(call *c, drawing *d) {
    const Navd__V1__DrawGridRequest *request = c->request;
    Navd__V1__FindPathRequest *path = &d->path_request;
    *path = (Navd__V1__FindPathRequest)NAVD__V1__FIND_PATH_REQUEST__INIT;
    if (!copy_options(&request->base, &path->base)) return;
    if (request->layer == LAYER(REGION) && !request->from && !request->to) return;
    path->grid = request->grid;
    if (request->to || request->n_to_any) path->profile = request->profile;
    path->sight_profile = request->sight_profile;
    if (!request->to && !request->n_to_any) path->field = request->field;
    if (!request->smooth && !request->follow_ground && !d->scale)
        path->output = NAVD__V1__FIND_PATH_REQUEST__OUTPUT__STEPS;
    d->parts[PART_PATH] = call_spawn(c, method_find(text_of("FindPath")), path);
}

// Where arrows would be too small to see, distances stand in for them.
static void ask_for_field(call *c, drawing *d) {
    const Navd__V1__DrawGridRequest *request = c->request;
    Navd__V1__GetFieldRequest *field = &d->field_request;
    *field = (Navd__V1__GetFieldRequest)NAVD__V1__GET_FIELD_REQUEST__INIT;
    field->grid = request->grid;
    field->field = request->field;
    field->floor = request->floor;
    field->distances =
        request->layer == LAYER(DISTANCE) ||
        (request->layer == LAYER(COST) && d->scale && d->scale < SMALLEST_DETAILED_SCALE);
    d->parts[PART_FIELD] = call_spawn(c, method_find(text_of("GetField")), field);
}

static void ask_for_crowd(call *c, drawing *d) {
    const Navd__V1__DrawGridRequest *request = c->request;
    d->crowd_request = (Navd__V1__GetCrowdRequest)NAVD__V1__GET_CROWD_REQUEST__INIT;
    d->crowd_request.grid = request->grid;
    d->crowd_request.crowd = request->crowd;
    d->parts[PART_CROWD] = call_spawn(c, method_find(text_of("GetCrowd")), &d->crowd_request);
}

static bool read_frame(call *c, drawing *d) {
    const Navd__V1__DrawGridRequest *request = c->request;
    if (!read_window(c->grid, WINDOW_OF(request), &d->area, &c->error)) return false;
    if (!read_floor(c->grid, request->floor, &d->floor, &c->error)) return false;
    if (request->layer == LAYER(DISTANCE) && !*request->field)
        return fail_invalid(&c->error, "layer: DISTANCE needs a field");
    if (request->format == NAVD__V1__DRAW_GRID_REQUEST__FORMAT__PNG)
        return (d->scale = picture_scale(c, d->area)) != 0;
    return (!request->scale && request->layer == LAYER(COST)) ||
           fail_invalid(&c->error, "%s: is for PNG pictures only",
                        request->scale ? "scale" : "layer");
}

void draw_grid(call *c) {
    const Navd__V1__DrawGridRequest *request = c->request;
    drawing *d = call_state(c, sizeof *d, drop_drawing);
    if (!d || !read_frame(c, d)) return;
    d->png.file.memory = c->service->memory;
    d->profile = profile_drawn(c);
    ask_for_cells(c, PART_CELLS, CELLS_LAYER(COST));
    if (d->scale && nav_grid_statistics(c->grid).obstacles)
        ask_for_cells(c, PART_TERRAIN, CELLS_LAYER(TERRAIN));
    if (request->layer == LAYER(CLEARANCE)) ask_for_cells(c, PART_LAYER, CELLS_LAYER(CLEARANCE));
    if (request->layer == LAYER(REGION)) ask_for_cells(c, PART_LAYER, CELLS_LAYER(REGION));
    if (request->layer == LAYER(HEIGHT)) ask_for_cells(c, PART_LAYER, CELLS_LAYER(HEIGHT));
    if (request->layer == LAYER(AREA)) ask_for_cells(c, PART_LAYER, CELLS_LAYER(AREA));
    if (d->scale >= SMALLEST_SIDED_SCALE) ask_for_cells(c, PART_EXITS, CELLS_LAYER(EXITS));
    ask_for_path(c, d);
    if (*request->field) ask_for_field(c, d);
    if (*request->crowd) ask_for_crowd(c, d);
    call_join(c, draw);
}
