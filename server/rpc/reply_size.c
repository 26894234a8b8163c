// A guess at how large a reply will be, made before its call is admitted.
#include "convert/convert.h"
#include "rpc/call_private.h"

enum {
    BYTES_PER_CELL = sizeof(float),
    BYTES_PER_NODE_OR_EDGE = 128,
    // For a grid or graph that an earlier request may be about to make.
    UNKNOWN_BYTES = 1 << 30,
};

static size_t guess_grid_reply(const nav_grid *grid, const method *m, const message *request) {
    if (!m->has_bulk_reply) return 0;
    if (!grid) return UNKNOWN_BYTES;
    nav_rect area = grid_area(grid);
    if (m->request_type == &navd__v1__get_cells_request__descriptor) {
        failure error = {0};
        if (!read_window(grid, WINDOW_OF((Navd__V1__GetCellsRequest *)request), &area, &error))
            return 0;
    }
    return area_cells(area) * BYTES_PER_CELL;
}

static size_t guess_batch_reply(const world *w, const Navd__V1__BatchRequest *batch) {
    size_t bytes = 0;
    for (size_t i = 0; i < batch->n_calls; i++) {
        const message *request = batch_call_request(batch->calls[i]);
        const method *m = request ? method_taking(request->descriptor) : NULL;
        if (m && m->has_bulk_reply)
            bytes += guess_grid_reply(world_peek(w, batch->grid), m, request);
    }
    return bytes;
}

static size_t guess_graph_reply(const world *w, const Navd__V1__GetGraphRequest *request) {
    if (!request->contents) return 0;
    const resource_slot *slot = world_find(w, RESOURCE_GRAPH, request->graph);
    if (!slot) return UNKNOWN_BYTES;
    nav_graph_stats stats = nav_graph_statistics(slot->graph);
    return (stats.nodes + stats.edges) * BYTES_PER_NODE_OR_EDGE;
}

size_t guess_reply_bytes(const world *w, const method *m, const message *request) {
    if (m->request_type == &navd__v1__batch_request__descriptor)
        return guess_batch_reply(w, (const Navd__V1__BatchRequest *)request);
    if (m->request_type == &navd__v1__get_graph_request__descriptor)
        return guess_graph_reply(w, (const Navd__V1__GetGraphRequest *)request);
    if (!m->has_bulk_reply) return 0;
    return guess_grid_reply(world_peek(w, message_string(request, "grid")), m, request);
}
