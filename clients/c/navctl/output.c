#include <stdio.h>

#include "navctl.h"

static bool write_json(const invocation *in, const message *m, buffer *json) {
    *json = (buffer){.memory = in->decoder.arena->memory};
    encode_json(json, m);
    buffer_append_char(json, '\n');
    return !json->failed;
}

bool print_json(const invocation *in, const message *m) {
    buffer json;
    bool ok = write_json(in, m, &json);
    if (ok) fwrite(json.data, 1, json.size, stdout);
    buffer_free(&json);
    return ok;
}

// The end of the JSON value or member that starts at `at`: the comma or brace that follows it.
static const char *end_of_member(const char *at) {
    for (int depth = 0; depth || (*at != ',' && *at != '}'); at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at != '"') continue;
        for (at++; *at != '"'; at++) at += *at == '\\';
    }
    return at;
}

// Values stay as JSON has them, so a user's text cannot reach the terminal as control codes.
static void print_members(const char *json) {
    for (const char *at = json + 1; *at == '"';) {
        const char *colon = strchr(at, ':'), *end = end_of_member(at);
        int quotes = colon[1] == '"', size = (int)(end - colon) - 1 - 2 * quotes;
        if (size && strncmp(colon, ":[]", 3) != 0)
            printf("%-14.*s %.*s\n", (int)(colon - at) - 2, at + 1, size, colon + 1 + quotes);
        at = end + 1;
    }
}

int print_message(const invocation *in, const message *m) {
    buffer json = {0};
    bool ok = in->as_json ? print_json(in, m) : write_json(in, m, &json);
    if (ok && !in->as_json) print_members(json.data);
    buffer_free(&json);
    return ok ? EXIT_OK : report_error(in, EXIT_FAILED, "resource_exhausted", "out of memory");
}
