#include "rpc/method.h"

#include <assert.h>

#include "methods/handlers.h"
#include "rpc/events.h"

#define GRID "/v1/grids/{grid}"
#define GRAPH "/v1/graphs/{graph}"
#define FIELD GRID "/fields/{field}"
#define CROWD GRID "/crowds/{crowd}"
#define TREE GRID "/trees/{tree}"

// Routes are tried in order, so the busiest come first.
static method rows[] = {
    {"FindPath", "POST " GRID "/path", READS, .start = find_path},
    {"Edit", "POST " GRID "/edit", WRITES, .start = edit_grid},
    {"Batch", "POST " GRID "/batch", WRITES, .start = run_batch},
    {"FindPaths", "POST " GRID "/paths", READS, .start = find_paths},
    {"CheckPath", "POST " GRID "/check", READS, .start = check_path},
    {"DeleteWatch", "DELETE " GRID "/watches/{watch}", WRITES, .start = delete_watch,
     .uses_reserve = true, .is_volatile = true},

    {"Flood", "POST " GRID "/flood", READS, .start = flood, .has_bulk_reply = true},
    {"TestSight", "POST " GRID "/sight", READS, .start = test_sight},
    {"GetVisible", "POST " GRID "/visible", READS, .start = get_visible},
    {"Probe", "POST " GRID "/probe", READS, .start = probe},
    {"GetRandomPlaces", "POST " GRID "/random", READS, .start = get_random_places},
    {"GetBuildable", "POST " GRID "/buildable", READS, .start = get_buildable,
     .has_bulk_reply = true},

    {"SampleField", "POST " FIELD "/sample", READS, .start = sample_field},
    {"GetField", "GET " FIELD, READS, .start = get_field, .has_bulk_reply = true},
    {"PutField", "PUT " FIELD, WRITES, .start = put_field},
    {"DeleteField", "DELETE " FIELD, WRITES, .start = delete_field, .uses_reserve = true},
    {"ListFields", "GET " GRID "/fields", READS, .start = list_fields},

    {"StepCrowd", "POST " CROWD "/step", WRITES, .start = step_crowd, .changes_crowd = true},
    {"GetCrowd", "GET " CROWD, READS, .start = get_crowd},
    {"PutCrowd", "PUT " CROWD, WRITES, .start = put_crowd, .changes_crowd = true},
    {"FindAgents", "POST " CROWD "/nearby", READS, .start = find_agents},
    {"DeleteCrowd", "DELETE " CROWD, WRITES, .start = delete_crowd, .uses_reserve = true,
     .changes_crowd = true},
    {"ListCrowds", "GET " GRID "/crowds", READS, .start = list_crowds},
    {"PutTree", "PUT " TREE, WRITES, .start = put_tree},
    {"GetTree", "GET " TREE, READS, .start = get_tree},
    {"DeleteTree", "DELETE " TREE, WRITES, .start = delete_tree, .uses_reserve = true},
    {"ListTrees", "GET " GRID "/trees", READS, .start = list_trees},

    {"PutGrid", "PUT " GRID, CREATES, .start = put_grid, .source_field = "cloneOf"},
    {"GetGrid", "GET " GRID, READS, .start = get_grid, .uses_reserve = true},
    {"DeleteGrid", "DELETE " GRID, CREATES, .start = delete_grid, .deletes = true,
     .uses_reserve = true},
    {"ListGrids", "GET /v1/grids", READS_ALL, .start = list_grids, .uses_reserve = true},
    {"ImportGrid", "POST " GRID "/import", CREATES, .start = import_grid, .request_file = "data"},
    {"BakeGrid", "POST " GRID "/bake", WRITES, .start = bake_grid},
    {"GetCells", "GET " GRID "/cells", READS, .start = get_cells, .has_bulk_reply = true},
    {"ListObstacles", "GET " GRID "/obstacles", READS, .start = list_obstacles,
     .has_bulk_reply = true},
    {"ListLinks", "GET " GRID "/links", READS, .start = list_links, .has_bulk_reply = true},
    {"ExportGrid", "GET " GRID "/snapshot", READS, .start = export_grid, .has_bulk_reply = true,
     .reply_file = "data"},
    {"RestoreGrid", "PUT " GRID "/snapshot", CREATES, .start = restore_grid,
     .request_file = "data"},
    {"StreamEvents", "GET " GRID "/events", LISTENS, .start = stream_events},
    {"DrawGrid", "GET " GRID "/picture.{format}", READS, .start = draw_grid, .has_bulk_reply = true,
     .reply_file = "data"},

    {"FindGraphPath", "POST " GRAPH "/path", READS, .start = find_graph_path,
     .kind = RESOURCE_GRAPH},
    {"EditGraph", "POST " GRAPH "/edit", WRITES, .start = edit_graph, .kind = RESOURCE_GRAPH},
    {"FloodGraph", "POST " GRAPH "/flood", READS, .start = flood_graph, .kind = RESOURCE_GRAPH},
    {"FindNearestNode", "POST " GRAPH "/nearest", READS, .start = find_nearest_node,
     .kind = RESOURCE_GRAPH},
    {"PutGraph", "PUT " GRAPH, CREATES, .start = put_graph, .kind = RESOURCE_GRAPH},
    {"GetGraph", "GET " GRAPH, READS, .start = get_graph, .kind = RESOURCE_GRAPH},
    {"DeleteGraph", "DELETE " GRAPH, CREATES, .start = delete_graph, .deletes = true,
     .uses_reserve = true, .kind = RESOURCE_GRAPH},
    {"ListGraphs", "GET /v1/graphs", READS_ALL, .start = list_graphs, .uses_reserve = true},

    {"CheckHealth", "GET /healthz", NO_RESOURCE, .start = check_health, .uses_reserve = true,
     .is_public = true},
    {"CheckReady", "GET /readyz", NO_RESOURCE, .start = check_ready, .uses_reserve = true,
     .is_public = true},
    {"GetInfo", "GET /v1/info", READS_ALL, .start = get_info, .uses_reserve = true},
    {"GetMetrics", "GET /metrics", NO_RESOURCE, .start = get_metrics, .uses_reserve = true,
     .reply_file = "data"},
    {"GetOpenApi", "GET /openapi.json", NO_RESOURCE, .start = get_openapi, .reply_file = "data"},
};

const method *const methods = rows;
const size_t method_count = COUNT_OF(rows);
_Static_assert(COUNT_OF(rows) <= MAX_METHODS, "raise MAX_METHODS");

void methods_init(void) {
    const ProtobufCServiceDescriptor *schema = &navd__v1__nav__descriptor;
    assert(schema->n_methods == method_count);
    for (size_t i = 0; i < method_count; i++) {
        const ProtobufCMethodDescriptor *rpc =
            protobuf_c_service_descriptor_get_method_by_name(schema, rows[i].name);
        assert(rpc);
        rows[i].request_type = rpc->input;
        rows[i].reply_type = rpc->output;
        rows[i].number = i + 1;
    }
}

const method *method_find(text name) {
    for (size_t i = 0; i < method_count && name.size; i++)
        if (*rows[i].name == *name.data && text_is(name, rows[i].name)) return &rows[i];
    return NULL;
}

const method *method_taking(const message_type *request_type) {
    const method *m = methods;
    while (m->request_type != request_type) m++;
    return m;
}

bool method_fail_unknown(text name, failure *error) {
    name_guess best = {.typed = name};
    for (size_t i = 0; i < method_count; i++) name_guess_offer(&best, rows[i].name);
    return fail(error, CODE_UNIMPLEMENTED, "unknown method \"%.*s\"; did you mean \"%s\"?",
                TEXT_QUOTE(name), best.name);
}
