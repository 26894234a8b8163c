#include <inttypes.h>
#include <stdio.h>

#include "navctl.h"

typedef int reply_handler(const invocation *, void *reply);

static int call_method(const invocation *in, reply_handler *handle) {
    void *reply = navd_call(in->client, in->method->name, in->request);
    if (!reply) return report_client_error(in, in->client);
    int status = handle(in, reply);
    navd_free(reply);
    return status;
}

static bool is_declined(const message *reply) {
    if (reply->descriptor == &navd__v1__path__descriptor)
        return ((const Navd__V1__Path *)reply)->status != NAVD__V1__PATH__STATUS__FOUND;
    return reply->descriptor == &navd__v1__edit_response__descriptor &&
           !((const Navd__V1__EditResponse *)reply)->accepted;
}

static int print_reply(const invocation *in, void *reply) {
    int status = print_message(in, reply);
    return status == EXIT_OK && is_declined(reply) ? EXIT_DECLINED : status;
}

static int run_plain(invocation *in) {
    return call_method(in, print_reply);
}

static int print_grids(const invocation *in, void *reply) {
    const Navd__V1__ListGridsResponse *list = reply;
    if (in->as_json) return print_message(in, reply);
    int width = 4;
    for (size_t i = 0; i < list->n_grids; i++)
        if ((int)strlen(list->grids[i]->name) > width) width = (int)strlen(list->grids[i]->name);
    bool by_memory = list->n_grids && list->grids[0]->has_owned_bytes_case;
    printf("%-*s  COLS  ROWS  REVISION  WALKABLE  OBSTACLES %11s\n", width, "NAME",
           by_memory ? "OWNED" : "BYTES");
    for (size_t i = 0; i < list->n_grids; i++) {
        const Navd__V1__Grid *grid = list->grids[i];
        printf("%-*s %5u %5u %9" PRIu64 " %9" PRIu64 " %10u %11" PRIu64 "\n", width, grid->name,
               grid->cols, grid->rows, grid->revision, grid->walkable, grid->obstacles,
               by_memory ? grid->owned_bytes : grid->bytes);
    }
    return EXIT_OK;
}

static int run_list(invocation *in) {
    return call_method(in, print_grids);
}

// Asks for a bake if the grid to be replaced has one. Returns false if the daemon cannot say.
static bool keep_bake(const invocation *in, Navd__V1__ImportGridRequest *import) {
    Navd__V1__GetGridRequest request = NAVD__V1__GET_GRID_REQUEST__INIT;
    request.grid = import->grid;
    Navd__V1__Grid *old = navd_call(in->client, "GetGrid", &request.base);
    if (!old) return strcmp(navd_client_error(in->client)->code, "not_found") == 0;
    import->has_bake_case = NAVD__V1__IMPORT_GRID_REQUEST__HAS_BAKE_BAKE;
    import->bake = old->baked;
    if (old->bake_level == NAVD__V1__GRID__BAKE_LEVEL__DEEP || old->has_deep_bake_stopped_case)
        import->bake_level = NAVD__V1__GRID__BAKE_LEVEL__DEEP;
    navd_free(old);
    return true;
}

static int run_load(invocation *in) {
    Navd__V1__ImportGridRequest *request = (void *)in->request;
    if (!read_map_files(in, in->arguments[0])) return report_input_error(in);
    if (!request->has_bake_case && !request->bake_level && !keep_bake(in, request))
        return report_client_error(in, in->client);
    return run_plain(in);
}

static int run_restore(invocation *in) {
    Navd__V1__RestoreGridRequest *request = (void *)in->request;
    if (!read_whole_file(in, in->arguments[0], &request->data)) return report_input_error(in);
    return run_plain(in);
}

// For a reply whose `data` is a file.
static int write_reply(const invocation *in, void *reply) {
    const char *path = in->argument_count ? in->arguments[0] : "-";
    if (in->as_json && strcmp(path, "-") == 0) return print_message(in, reply);
    ProtobufCBinaryData *file =
        field_storage(reply, message_find_field(in->method->output, text_of("data")));
    if (!write_whole_file(in, path, *file)) return report_input_error(in);
    file->len = 0;
    return in->as_json ? print_message(in, reply) : EXIT_OK;
}

static int run_download(invocation *in) {
    return call_method(in, write_reply);
}

static int run_draw(invocation *in) {
    Navd__V1__DrawGridRequest *request = (void *)in->request;
    const char *dot = in->argument_count ? strrchr(in->arguments[0], '.') : NULL;
    if (dot && text_is_any_case(text_of(dot), ".png"))
        request->format = NAVD__V1__DRAW_GRID_REQUEST__FORMAT__PNG;
    return run_download(in);
}

static int run_for_each(invocation *in, const char *field) {
    for (size_t i = 0; i < in->argument_count; i++)
        if (!set_request_field(in, in->request, text_of(field), in->arguments[i]))
            return report_usage_error(in);
    return run_plain(in);
}

static int run_path(invocation *in) {
    return run_for_each(in, in->argument_count > 1 ? "toAny" : "to");
}

static int run_field(invocation *in) {
    return run_for_each(in, "goals.at");
}

// A word starts an op, by its name or as JSON, or else sets a field of the last one: NAME=VALUE.
static bool read_op_word(invocation *in, const char *word, Navd__V1__EditRequest *request,
                         message **body) {
    const char *equals = strchr(word, '=');
    if (*word != '{' && equals)
        return *body
                   ? set_request_field(in, *body, (text){word, (size_t)(equals - word)}, equals + 1)
                   : fail_invalid(in->decoder.error, "\"%s\" must follow an op's name", word);
    char json[FIELD_NAME_SIZE + 8];
    snprintf(json, sizeof json, "{\"%.*s\":{}}", FIELD_NAME_SIZE, word);
    const message_type *type = &navd__v1__edit_op__descriptor;
    message *op = decode_json(&in->decoder, type, text_of(*word == '{' ? word : json));
    if (!op) return false;
    request->ops[request->n_ops++] = (void *)op;
    const message_field *kind = message_find_field(type, text_of(word));
    *body = kind ? *(message **)field_storage(op, kind) : NULL;
    return true;
}

static int run_edit(invocation *in) {
    Navd__V1__EditRequest *request = (void *)in->request;
    Navd__V1__EditOp **ops =
        arena_array(in->decoder.arena, request->n_ops + in->argument_count, sizeof *ops);
    if (!ops) return report_error(in, EXIT_FAILED, "resource_exhausted", "out of memory");
    for (size_t i = 0; i < request->n_ops; i++) ops[i] = request->ops[i];
    request->ops = ops;
    message *body = NULL;
    for (size_t i = 0; i < in->argument_count; i++)
        if (!read_op_word(in, in->arguments[i], request, &body)) return report_usage_error(in);
    return run_plain(in);
}

static int run_events(invocation *in) {
    if (!navd_subscribe(in->client, in->method->name, in->request))
        return report_client_error(in, in->client);
    for (navd_answer answer; navd_receive(in->client, -1, &answer);) {
        if (!answer.reply) return report_client_error(in, in->client);
        bool ok = print_json(in, answer.reply) && fflush(stdout) == 0;
        navd_free(answer.reply);
        if (!ok) return EXIT_FAILED;
    }
    return EXIT_OK;
}

static int run_call(invocation *in) {
    if (!choose_method(in, in->arguments[0])) return report_usage_error(in);
    text json = text_of(in->argument_count > 1 ? in->arguments[1] : "");
    if (text_is(json, "-")) {
        ProtobufCBinaryData file;
        if (!read_whole_file(in, "-", &file)) return report_input_error(in);
        json = (text){(char *)file.data, file.len};
    }
    if (!(in->request = decode_json(&in->decoder, in->method->input, json)))
        return report_usage_error(in);
    in->as_json = true;
    return in->method->output == &navd__v1__event__descriptor ? run_events(in) : run_plain(in);
}

#define MANY SIZE_MAX
#define AT(member) offsetof(invocation, member)

static const own_option bench_option_table[] = {
    {"seconds", OPTION_NUMBER, AT(bench.seconds), 10000},
    {"connections", OPTION_NUMBER, AT(bench.connections), 10000},
    {"depth", OPTION_NUMBER, AT(bench.depth), 10000},
    {"range", OPTION_NUMBER, AT(bench.range), 10000},
    {0},
};

static const own_option replay_option_table[] = {
    {"tick", OPTION_NUMBER, AT(replay.tick), INT64_MAX},
    {"revision", OPTION_NUMBER, AT(replay.revision), INT64_MAX},
    {"crowd", OPTION_STRING, AT(replay.crowd), 0},
    {"grid", OPTION_STRING, AT(replay.grid), 0},
    {"print", OPTION_SWITCH, AT(replay.prints), 0},
    {0},
};

const command commands[] = {
    {"list", "", "list the grids", "ListGrids", "", 0, 0, .run = run_list},
    {"show", "GRID", "describe a grid", "GetGrid", "grid", 0, 0, .run = run_plain},
    {"create", "GRID", "create or replace a grid", "PutGrid", "grid", 0, 0, .run = run_plain,
     .details = "  navctl create arena --cols 40 --rows 30\n"
                "  navctl create room7 --clone-of arena --ttl-seconds 600\n"},
    {"load", "GRID FILE", "create or replace a grid from a map file", "ImportGrid", "grid", 1, 1,
     .run = run_load,
     .details =
         "The files that FILE refers to are sent with it, and FILE.options gives default options.\n"
         "FILE may be - for standard input. A grid that was baked is baked again, unless you give\n"
         "--bake=false.\n\n"
         "  navctl load keep keep.tmx --layer Walls --layer Trees\n"},
    {"bake", "GRID", "precompute what makes a grid's paths faster", "BakeGrid", "grid", 0, 0,
     .run = run_plain},
    {"delete", "GRID", "delete a grid", "DeleteGrid", "grid", 0, 0, .run = run_plain},
    {"path", "GRID FROM TO...", "find a path, to the cheapest TO", "FindPath", "grid from", 0, MANY,
     .run = run_path,
     .details = "  navctl path arena 1.5,1.5 cell:30,20 --radius 0.4 --smooth\n"
                "  navctl path arena 1.5,1.5 --field exit\n"},
    {"edit", "GRID OP...", "change a grid, with all of the ops or none", "Edit", "grid", 1, MANY,
     .run = run_edit,
     .details =
         "An OP is its name and then its fields as NAME=VALUE, or one JSON object.\n\n"
         "  navctl edit arena putObstacle id=crate shape.cells=2,1 removeObstacle id=barrel\n"
         "  navctl edit arena "
         "'{\"set\":{\"shape\":{\"circle\":{\"x\":9,\"y\":9,\"radius\":3}}}}'\n"},
    {"field", "GRID FIELD GOAL...", "create or replace a flow field", "PutField", "grid field", 0,
     MANY, .run = run_field, .details = "  navctl field arena exit cell:39,0 cell:39,29\n"},
    {"draw", "GRID [FILE]", "draw a grid, with a path or a field on it", "DrawGrid", "grid", 0, 1,
     .run = run_draw,
     .details = "The picture is text, unless FILE ends in .png or --format is png.\n\n"
                "  navctl draw arena --from cell:0,0 --to cell:30,20\n"
                "  navctl draw arena --field exit\n"},
    {"save", "GRID FILE", "write a grid's snapshot", "ExportGrid", "grid", 1, 1,
     .run = run_download, .details = "FILE may be - for standard output.\n"},
    {"restore", "GRID FILE", "create or replace a grid from a snapshot", "RestoreGrid", "grid", 1,
     1, .run = run_restore, .details = "FILE may be - for standard input.\n"},
    {"replay", "FILE", "play a recording, and compare the answers", NULL, "", 1, 1,
     .run = run_replay,
     .details = "FILE is one that navd --record wrote. Its grid is created or replaced, and is "
                "left as it\n"
                "was at the end, at the chosen point, or at the first answer that differs.\n\n"
                "  --tick N      stop after the step to this tick\n"
                "  --crowd NAME  the crowd whose tick that is (default: the first to reach it)\n"
                "  --revision N  stop after the edit that made this revision\n"
                "  --grid NAME   play into this grid (default: the recorded name)\n"
                "  --print       play nothing, and print each call as a line of JSON\n",
     .options = replay_option_table},
    {"events", "GRID", "print a grid's edits as they happen, in JSON", "StreamEvents", "grid", 0, 0,
     .run = run_events},
    {"call", "METHOD [JSON]", "call any method, in JSON", NULL, "", 1, 2, .run = run_call,
     .details = "JSON may be - for standard input.\n\n"
                "  navctl call Flood "
                "'{\"grid\":\"arena\",\"from\":{\"col\":3,\"row\":3},\"maxCost\":2}'\n"},
    {"info", "", "show the daemon's version and limits", "GetInfo", "", 0, 0, .run = run_plain},
    {"health", "", "exit with 0 if the daemon is serving, or else 1", "CheckHealth", "", 0, 0,
     .run = run_plain},
    {"bench", "[GRID]", "put a load of path queries on the daemon", "FindPath", "", 0, 1,
     .run = run_bench,
     .details =
         "The paths join random open cells of GRID, or of a 64x64 grid made for the run.\n\n"
         "  --seconds N      how long to run (default: 5)\n"
         "  --connections N  each has a thread (default: 1)\n"
         "  --depth N        requests in flight on each (default: 16)\n"
         "  --range N        the most cells between a path's ends, each way (default: no limit)\n",
     .options = bench_option_table},
};

const size_t command_count = sizeof commands / sizeof *commands;
