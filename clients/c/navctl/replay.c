// navctl replay: restores a recording's snapshot, makes its calls one by one, and compares each
// answer with the recorded one.
#include "replay.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct replay {
    const invocation *in;
    const Navd__V1__Recording *recording;
    char *grid;
    history_map history;

    size_t played, uncompared;
    uint64_t revision, tick;                 // as the recording numbers them
    const Navd__V1__RecordedCall *differing; // NULL while all answers agree
    difference difference;
} replay;

// Returns an exit code. Anything but EXIT_OK ends the walk over the calls.
typedef int call_visitor(replay *, const recorded_call *);

static int report_no_memory(const invocation *in) {
    return report_error(in, EXIT_FAILED, "resource_exhausted", "out of memory");
}

static int visit_calls(replay *r, size_t count, call_visitor *visit) {
    int status = EXIT_OK;
    for (size_t i = 0; i < count && status == EXIT_OK; i++) {
        arena scratch;
        arena_init(&scratch, r->in->decoder.arena->memory, NULL, 0);
        recorded_call call;
        status = unpack_call(r->recording->calls[i], &scratch, &call, r->in->decoder.error)
                     ? visit(r, &call)
                     : report_input_error(r->in);
        arena_free(&scratch);
    }
    return status;
}

static const char *code_of(const Navd__V1__RecordedCall *entry) {
    bool has_failed = entry->answer_case == NAVD__V1__RECORDED_CALL__ANSWER_ERROR;
    return has_failed ? entry->error->code : "ok";
}

// Such a failure comes from load, timing or a limit, and changes nothing.
static bool is_circumstantial(const char *code_text) {
    static const code codes[] = {CODE_CANCELED,    CODE_DEADLINE_EXCEEDED,
                                 CODE_UNAVAILABLE, CODE_RESOURCE_EXHAUSTED,
                                 CODE_INTERNAL,    CODE_UNAUTHENTICATED};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (strcmp(code_text, code_name(codes[i])) == 0) return true;
    return false;
}

// Notes the revision or the tick that a recorded call led to.
static void advance(replay *r, const recorded_call *call) {
    if (call->entry->is_repeat || strcmp(code_of(call->entry), "ok") != 0) return;
    if (call->request->descriptor == &navd__v1__step_crowd_request__descriptor) {
        const Navd__V1__StepCrowdRequest *step = (void *)call->request;
        const char *crowd = r->in->replay.crowd;
        if (!crowd || strcmp(crowd, step->crowd) == 0) r->tick = step->tick;
    }
    if (call->reply && call->reply->descriptor == &navd__v1__edit_response__descriptor)
        r->revision = ((Navd__V1__EditResponse *)call->reply)->revision;
}

// Where to stop

static bool is_at_target(const replay *r) {
    const replay_options *target = &r->in->replay;
    return (target->tick && r->tick == target->tick) ||
           (target->revision && r->revision == target->revision);
}

static int count_until_target(replay *r, const recorded_call *call) {
    if (is_at_target(r)) return EXIT_DECLINED;
    advance(r, call);
    r->played++;
    return EXIT_OK;
}

// Also checks every call up to there, so that a bad file or target replaces no grid.
static int count_calls_to_play(const replay *r, size_t *count) {
    const replay_options *target = &r->in->replay;
    replay dry = *r;
    if (visit_calls(&dry, r->recording->n_calls, count_until_target) == EXIT_FAILED)
        return EXIT_FAILED;
    *count = dry.played;
    if (is_at_target(&dry) || (!target->tick && !target->revision)) return EXIT_OK;
    if (target->tick)
        return report_error(r->in, EXIT_FAILED, "not_found",
                            "the recording has no step to tick %" PRIu64
                            "; its last is to tick %" PRIu64 " (see --print)",
                            target->tick, dry.tick);
    return report_error(r->in, EXIT_FAILED, "not_found",
                        "the recording goes from revision %" PRIu64 " to %" PRIu64,
                        r->recording->revision, dry.revision);
}

// Playing

static bool answers_differ(replay *r, const recorded_call *call, message *reply,
                           const char *code_text) {
    if (strcmp(code_text, code_of(call->entry)) != 0) {
        buffer_append_string(&r->difference.field, "code");
        encode_json_string(&r->difference.recorded, code_of(call->entry));
        encode_json_string(&r->difference.replayed, code_text);
        return true;
    }
    if (!reply || !call->reply) return false;
    translate_replies(&r->history, call->reply, reply);
    return find_difference(call->reply, reply, &r->difference);
}

static int play(replay *r, const recorded_call *call) {
    if (call->entry->is_repeat || is_circumstantial(code_of(call->entry))) return EXIT_OK;
    bool is_comparable;
    if (!translate_request(&r->history, call->request, &is_comparable))
        return report_no_memory(r->in);
    message *reply = navd_call(r->in->client, call->entry->method, call->request);
    const navd_error *error = navd_client_error(r->in->client);
    if (!reply && is_circumstantial(error->code))
        return report_error(r->in, EXIT_FAILED, error->code, "request %" PRIu64 ": %s",
                            call->entry->number, error->message);
    r->played++;
    r->uncompared += !is_comparable || !call->entry->answer_case;
    advance(r, call);
    message *copy = reply ? copy_reply(call->arena, reply) : NULL;
    const char *code_text = reply ? "ok" : error->code;
    bool lacks_memory = reply && !copy;
    navd_free(reply);
    if (lacks_memory) return report_no_memory(r->in);
    if (is_comparable && answers_differ(r, call, copy, code_text)) r->differing = call->entry;
    return r->differing ? EXIT_DECLINED : EXIT_OK;
}

static Navd__V1__Grid *restore_snapshot(const replay *r) {
    Navd__V1__RestoreGridRequest restore = NAVD__V1__RESTORE_GRID_REQUEST__INIT;
    restore.grid = r->grid;
    restore.data = r->recording->snapshot;
    return navd_call(r->in->client, "RestoreGrid", &restore.base);
}

// Deletes a grid of the same name, so that revisions count from 1, as a new room's did. The
// snapshot is tried first, so that the grid stays if the daemon refuses the snapshot.
static int make_way(const replay *r) {
    navd_client *client = r->in->client;
    Navd__V1__GetGridRequest get = NAVD__V1__GET_GRID_REQUEST__INIT;
    get.grid = r->grid;
    Navd__V1__Grid *old = navd_call(client, "GetGrid", &get.base);
    if (!old)
        return strcmp(navd_client_error(client)->code, "not_found") == 0
                   ? EXIT_OK
                   : report_client_error(r->in, client);
    bool is_original = strcmp(old->epoch, r->recording->epoch) == 0;
    navd_free(old);
    if (is_original)
        return report_error(r->in, EXIT_FAILED, "aborted",
                            "the recorded grid \"%s\" is still in use on this daemon; replay into "
                            "another daemon, or under another name with --grid",
                            r->grid);
    Navd__V1__Grid *trial = restore_snapshot(r);
    if (!trial) return report_client_error(r->in, client);
    navd_free(trial);
    Navd__V1__DeleteGridRequest delete = NAVD__V1__DELETE_GRID_REQUEST__INIT;
    delete.grid = r->grid;
    void *deleted = navd_call(client, "DeleteGrid", &delete.base);
    int status = deleted ? EXIT_OK : report_client_error(r->in, client);
    navd_free(deleted);
    return status;
}

static int restore_and_play(replay *r, size_t count) {
    Navd__V1__Grid *restored = restore_snapshot(r);
    if (!restored) return report_client_error(r->in, r->in->client);
    arena *a = r->in->decoder.arena;
    r->history = (history_map){r->recording, restored, {.memory = a->memory}, a};
    int status = visit_calls(r, count, play);
    if (r->differing && restored->baked)
        fputs("navctl: the bake was made again from the snapshot; if the terrain had been edited "
              "since the first bake, ties between paths may break differently\n",
              stderr);
    table_free(&r->history.watches);
    navd_free(restored);
    return status;
}

// Reporting

static void print_text(const buffer *b) {
    fwrite(buffer_text(b).data, 1, b->size, stdout);
}

static void print_json_string(const replay *r, const char *string) {
    buffer quoted = {.memory = r->in->decoder.arena->memory};
    encode_json_string(&quoted, string);
    print_text(&quoted);
    buffer_free(&quoted);
}

// The members of a JSON object that say which call it is. unpack_call has checked its method.
static void print_call_members(const Navd__V1__RecordedCall *entry) {
    char time[TIME_SIZE];
    format_time(entry->time_ms, time);
    printf("\"time\":\"%s\",\"number\":%" PRIu64 ",\"part\":%u,\"method\":\"%s\"", time,
           entry->number, entry->part, entry->method);
}

static void print_report_as_json(const replay *r) {
    fputs("{\"grid\":", stdout);
    print_json_string(r, r->grid);
    printf(",\"calls\":%zu,\"uncompared\":%zu,\"revision\":%" PRIu64 ",\"tick\":%" PRIu64,
           r->played, r->uncompared, r->revision, r->tick);
    if (r->differing) {
        fputs(",\"difference\":{", stdout);
        print_call_members(r->differing);
        fputs(",\"field\":\"", stdout);
        print_text(&r->difference.field);
        fputs("\",\"recorded\":", stdout);
        print_text(&r->difference.recorded);
        fputs(",\"replayed\":", stdout);
        print_text(&r->difference.replayed);
        putchar('}');
    }
    puts("}");
}

static void print_difference(const replay *r) {
    char time[TIME_SIZE];
    format_time(r->differing->time_ms, time);
    printf("request %" PRIu64 ", %s at %s, differs in ", r->differing->number, r->differing->method,
           time);
    print_text(&r->difference.field);
    fputs("\n  recorded: ", stdout);
    print_text(&r->difference.recorded);
    fputs("\n  replayed: ", stdout);
    print_text(&r->difference.replayed);
    putchar('\n');
}

static void print_report(const replay *r) {
    printf("played %zu calls into the grid %s, up to revision %" PRIu64, r->played, r->grid,
           r->revision);
    if (r->tick) printf(" and tick %" PRIu64, r->tick);
    putchar('\n');
    if (r->uncompared) printf("%zu of their answers cannot be compared\n", r->uncompared);
    if (r->differing)
        print_difference(r);
    else
        puts("no difference");
}

static int print_call(replay *r, const recorded_call *call) {
    buffer json = {.memory = r->in->decoder.arena->memory};
    buffer_append_string(&json, call->entry->is_repeat ? ",\"isRepeat\":true" : "");
    buffer_append_string(&json, ",\"request\":");
    encode_json(&json, call->request);
    bool has_failed = call->entry->answer_case == NAVD__V1__RECORDED_CALL__ANSWER_ERROR;
    if (call->reply || has_failed) {
        buffer_append_string(&json, has_failed ? ",\"error\":" : ",\"reply\":");
        encode_json(&json, has_failed ? &call->entry->error->base : call->reply);
    }
    buffer_append_string(&json, "}\n");
    putchar('{');
    print_call_members(call->entry);
    print_text(&json);
    bool has_lacked_memory = json.failed;
    buffer_free(&json);
    return has_lacked_memory ? report_no_memory(r->in) : EXIT_OK;
}

static int play_and_report(replay *r, size_t count) {
    buffer empty = {.memory = r->in->decoder.arena->memory};
    r->difference = (difference){empty, empty, empty};
    int status = restore_and_play(r, count);
    if (status != EXIT_FAILED) (r->in->as_json ? print_report_as_json : print_report)(r);
    if (r->differing && strcmp(r->recording->navd_version, NAVD_VERSION) != 0)
        fputs("navctl: another release of navd made this recording\n", stderr);
    buffer_free(&r->difference.field);
    buffer_free(&r->difference.recorded);
    buffer_free(&r->difference.replayed);
    return status;
}

int run_replay(invocation *in) {
    const replay_options *options = &in->replay;
    if (options->tick && options->revision) {
        fail_invalid(in->decoder.error, "give --tick or --revision, not both");
        return report_usage_error(in);
    }
    const Navd__V1__Recording *recording = read_recording(in, in->arguments[0]);
    if (!recording) return report_input_error(in);
    replay r = {in, recording, options->grid ? (char *)options->grid : recording->grid,
                .revision = recording->revision};
    size_t count;
    int status = count_calls_to_play(&r, &count);
    if (status != EXIT_OK) return status;
    if (options->prints) return visit_calls(&r, count, print_call);
    status = make_way(&r);
    return status == EXIT_OK ? play_and_report(&r, count) : status;
}
