#include "config/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/cgroup.h"
#include "base/list.h"
#include "pool/pool.h"

#define AT(member) offsetof(settings, member)
#define GIB (UINT64_C(1) << 30)

// With much less, the daemon would start and then have no room to accept a client.
enum { LEAST_MEMORY = 64 << 10 };

const setting setting_table[] = {
    {"listen", "ADDR", SETTING_LIST, AT(listen), "127.0.0.1:7420", 0, 0,
     "HOST:PORT or unix:PATH; repeatable; port 0 picks a free one"},
    {"token-file", "FILE", SETTING_STRING, AT(token_file), "", 0, 0,
     "require the bearer token in FILE; or set NAVD_TOKEN to the token"},
    {"allow-anonymous", "", SETTING_BOOLEAN, AT(allow_anonymous), "false", 0, 0,
     "listen beyond loopback without a token"},
    {"allow-host", "NAME", SETTING_LIST, AT(allow_host), "", 0, 0,
     "a public DNS name that clients without a token may use; repeatable"},
    {"workers", "N", SETTING_COUNT, AT(workers), "0", 0, POOL_MAX_WORKERS,
     "search threads; 0 is one for each usable CPU"},
    {"maps", "DIR", SETTING_STRING, AT(maps), "", 0, 0,
     "load each map file in DIR as a grid named after the file"},
    {"data-dir", "DIR", SETTING_STRING, AT(data_dir), "", 0, 0,
     "keep grids in DIR across restarts; without it, memory only"},
    {"data-sync", "os|disk", SETTING_CHOICE, AT(data_sync), "os", 0, 0,
     "answer a change once the os has it, or the disk"},
    {"record", "DIR", SETTING_STRING, AT(record), "", 0, 0,
     "keep each grid's snapshot and requests in DIR, for navctl replay"},
    {"simd", "auto|scalar|avx2|avx512|neon", SETTING_CHOICE, AT(simd), "auto", 0, 0,
     "the instructions that searches use"},
    {"log-level", "debug|info|warn|error", SETTING_CHOICE, AT(log_level), "info", 0, 0,
     "the least that is logged"},
    {"log-format", "text|json", SETTING_CHOICE, AT(log_format), "text", 0, 0, "of the log's lines"},
    {"slow-request-ms", "N", SETTING_COUNT, AT(slow_request_ms), "250", 0, GIB,
     "log requests that take this long; 0 logs none"},
    {"stop-timeout-ms", "N", SETTING_COUNT, AT(stop_timeout_ms), "2000", 0, 3600000,
     "how long requests may run on after SIGTERM"},
    {"save-timeout-ms", "N", SETTING_COUNT, AT(save_timeout_ms), "20000", 0, 3600000,
     "how long saving to --data-dir may then take"},
    {"recovery-wait-ms", "N", SETTING_COUNT, AT(recovery_wait_ms), "2000", 0, 86400000,
     "how long a start waits for slow grids of --data-dir before it serves the others"},
    {"delete-wait-ms", "N", SETTING_COUNT, AT(delete_wait_ms), "1000", 1, 86400000,
     "how long a deletion lets earlier requests on its grid run before it cancels them"},
    {"slice-us", "N", SETTING_COUNT, AT(slice_us), "500", 1, 1000000,
     "about how many microseconds a job runs before others take a turn"},
    {"field-builds", "N", SETTING_COUNT, AT(field_builds), "0", 0, POOL_MAX_WORKERS,
     "workers that may build or repair fields at once; 0 is all"},
    {"max-memory", "SIZE", SETTING_MEMORY, AT(max_memory), "auto", 0, GIB << 20,
     "all memory; auto is 3/4 of the cgroup's limit, and 0 is none"},
    {"max-grid-memory", "SIZE", SETTING_SIZE, AT(max_grid_memory), "0", 0, GIB << 20,
     "memory that one grid owns beyond what it shares; 0 is no limit of its own"},
    {"max-body", "SIZE", SETTING_SIZE, AT(max_body), "384M", 1024, 2 * GIB - 1,
     "bytes in a request body or a stream frame"},
    {"max-header", "SIZE", SETTING_SIZE, AT(max_header), "64K", 1024, 1 << 20,
     "bytes in an HTTP request line with its headers"},
    {"max-values", "N", SETTING_COUNT, AT(max_values), "24000000", 16, GIB,
     "numbers, strings and objects in a request"},
    {"max-nesting", "N", SETTING_COUNT, AT(max_nesting), "32", 16, 256,
     "levels of nesting in a request"},
    {"max-import", "SIZE", SETTING_SIZE, AT(max_import), "1G", 1 << 20, GIB << 10,
     "what one map file may unpack to"},
    {"max-connections", "N", SETTING_COUNT, AT(max_connections), "10000", 1, GIB,
     "open connections"},
    {"max-pipeline", "N", SETTING_COUNT, AT(max_pipeline), "1024", 1, 1 << 20,
     "unanswered requests before a connection is no longer read"},
    {"max-unsent", "SIZE", SETTING_SIZE, AT(max_unsent), "16M", 1024, GIB << 10,
     "unsent reply bytes before a connection is no longer read"},
    {"max-idle-ms", "N", SETTING_COUNT, AT(max_idle_ms), "300000", 20, GIB << 10,
     "how long an HTTP connection may do nothing"},
    {"max-stall-ms", "N", SETTING_COUNT, AT(max_stall_ms), "30000", 20, GIB << 10,
     "how long a client may stall in a request or a reply"},
    {"max-queue", "N", SETTING_COUNT, AT(max_queue), "16384", 1, GIB,
     "unanswered requests on one grid"},
    {"max-grids", "N", SETTING_COUNT, AT(max_grids), "100000", 1, GIB, "grids"},
    {"max-cells", "N", SETTING_COUNT, AT(max_cells), "67108864", 1, 67108864, "cells in a grid"},
    {"max-obstacles", "N", SETTING_COUNT, AT(max_obstacles), "100000", 1, GIB,
     "obstacles on a grid"},
    {"max-fields", "N", SETTING_COUNT, AT(max_fields), "1024", 1, 1 << 20, "fields on a grid"},
    {"max-crowds", "N", SETTING_COUNT, AT(max_crowds), "256", 1, 1 << 16, "crowds on a grid"},
    {"max-agents", "N", SETTING_COUNT, AT(max_agents), "1048576", 1, 1 << 24, "agents in a crowd"},
    {"max-trees", "N", SETTING_COUNT, AT(max_trees), "256", 1, 1 << 16,
     "behaviour trees on a grid"},
    {"max-targets", "N", SETTING_COUNT, AT(max_targets), "65536", 1, 65536, "targets on a grid"},
    {"max-watches", "N", SETTING_COUNT, AT(max_watches), "100000", 1, GIB,
     "watched paths on a grid"},
    {"max-listeners", "N", SETTING_COUNT, AT(max_listeners), "100000", 1, GIB,
     "open event streams"},
    {"max-request-ids", "N", SETTING_COUNT, AT(max_request_ids), "1024", 1, 1 << 20,
     "request ids that a grid remembers"},
    {"max-kept-replies", "SIZE", SETTING_SIZE, AT(max_kept_replies), "1M", 0, GIB,
     "bytes of replies that a grid keeps for repeated request ids"},
    {"max-graphs", "N", SETTING_COUNT, AT(max_graphs), "100000", 1, GIB, "graphs"},
    {"max-nodes", "N", SETTING_COUNT, AT(max_nodes), "16777216", 1, GIB / 4, "nodes in a graph"},
    {"max-edges", "N", SETTING_COUNT, AT(max_edges), "67108864", 1, GIB, "edges in a graph"},
    {"max-ops", "N", SETTING_COUNT, AT(max_ops), "100000", 1, GIB, "ops in an edit"},
    {"max-queries", "N", SETTING_COUNT, AT(max_queries), "100000", 1, GIB,
     "queries in one FindPaths"},
    {"max-calls", "N", SETTING_COUNT, AT(max_calls), "10000", 1, 1 << 20, "calls in one Batch"},
    {"max-flood", "N", SETTING_COUNT, AT(max_flood), "4194304", 1, 67108864,
     "cells or nodes in a flood's reply"},
    {"max-record", "SIZE", SETTING_SIZE, AT(max_record), "1G", 16 << 10, GIB << 20,
     "bytes in the --record folder; the oldest files make room"},
    {"help", "", SETTING_SWITCH, AT(help), "", 0, 0, "print this and exit"},
    {"version", "", SETTING_SWITCH, AT(version), "", 0, 0, "print the version and exit"},
};

const size_t setting_count = COUNT_OF(setting_table);
_Static_assert(COUNT_OF(setting_table) <= MAX_SETTINGS, "raise MAX_SETTINGS");

static void *storage(const settings *s, const setting *row) {
    return (char *)s + row->offset;
}

uint64_t setting_number(const settings *s, const setting *row) {
    return *(uint64_t *)storage(s, row);
}

static bool read_size(text t, uint64_t *value) {
    static const char units[] = "kmg";
    const char *unit = t.size ? strchr(units, ascii_lower(t.data[t.size - 1])) : NULL;
    if (!unit) return text_to_unsigned(t, value);
    uint64_t multiplier = UINT64_C(1) << 10 * (unit - units + 1);
    return text_to_unsigned((text){t.data, t.size - 1}, value) &&
           !__builtin_mul_overflow(*value, multiplier, value);
}

static bool assign_number(const setting *row, const char *value, uint64_t *number, failure *error) {
    bool is_size = row->kind != SETTING_COUNT;
    bool is_number =
        is_size ? read_size(text_of(value), number) : text_to_unsigned(text_of(value), number);
    if (is_number && *number >= row->min && *number <= row->max) return true;
    return fail_invalid(error, "expected %s from %" PRIu64 " to %" PRIu64 ", got \"%s\"",
                        is_size ? "a size such as 512M," : "a number", row->min, row->max, value);
}

// "auto" is three quarters of the cgroup's limit. The last quarter is for what the daemon cannot
// count: its code, stacks, sockets and heap fragmentation.
static bool assign_memory(const setting *row, const char *value, uint64_t *size, failure *error) {
    if (text_is_any_case(text_of(value), "auto")) {
        uint64_t limit = cgroup_memory("");
        *size = limit == NO_CGROUP_LIMIT ? 0 : limit / 4 * 3;
        return true;
    }
    if (!assign_number(row, value, size, error)) return false;
    if (*size == 0 || *size >= LEAST_MEMORY) return true;
    return fail_invalid(error, "%s is under 64K; a size is in bytes unless it ends in K, M or G",
                        value);
}

static bool assign_choice(const setting *row, const char *value, unsigned *index, failure *error) {
    *index = 0;
    for (text rest = text_of(row->value_name); rest.size; ++*index)
        if (text_is_any_case(text_cut(&rest, '|'), value)) return true;
    return fail_invalid(error, "expected %s, got \"%s\"", row->value_name, value);
}

static bool assign_boolean(text value, bool *result, failure *error) {
    *result = text_is_any_case(value, "true") || text_is(value, "1");
    return *result || text_is_any_case(value, "false") || text_is(value, "0") ||
           fail_invalid(error, "expected true or false, got \"%.*s\"", TEXT_QUOTE(value));
}

static bool append_items(text_list *items, const char *value, failure *error) {
    for (text rest = text_of(value); rest.size;) {
        if (items->count == COUNT_OF(items->items))
            return fail_invalid(error, "takes at most %zu values", items->count);
        items->items[items->count++] = text_trim(text_cut(&rest, ','));
    }
    return true;
}

static bool assign(settings *s, const setting *row, const char *value, failure *error) {
    switch (row->kind) {
    case SETTING_SWITCH: *(bool *)storage(s, row) = true; return true;
    case SETTING_BOOLEAN: return assign_boolean(text_of(value), storage(s, row), error);
    case SETTING_STRING: *(const char **)storage(s, row) = value; return true;
    case SETTING_CHOICE: return assign_choice(row, value, storage(s, row), error);
    case SETTING_MEMORY: return assign_memory(row, value, storage(s, row), error);
    case SETTING_LIST: return append_items(storage(s, row), value, error);
    default: return assign_number(row, value, storage(s, row), error);
    }
}

static const setting *find_flag(text flag, failure *error) {
    name_guess best = {.typed = flag};
    bool has_dashes = text_skip(&best.typed, "--");
    for (size_t i = 0; i < setting_count; i++) {
        if (has_dashes && text_is(best.typed, setting_table[i].name)) return &setting_table[i];
        name_guess_offer(&best, setting_table[i].name);
    }
    fail_invalid(error, "unknown flag \"%.*s\"; did you mean --%s?", TEXT_QUOTE(flag), best.name);
    return NULL;
}

// The value in the word after a flag, or "" if that word is missing or is another flag, as happens
// when a shell variable is unset.
static const char *value_in(const char *word) {
    return word && strncmp(word, "--", 2) != 0 ? word : "";
}

static bool read_flags(settings *s, char **words, bool *given, failure *error) {
    for (; *words; words++) {
        text word = text_of(strcmp(*words, "-h") == 0 ? "--help" : *words);
        const char *value = strchr(*words, '=') ? strchr(*words, '=') + 1 : NULL;
        const setting *row = find_flag(text_cut(&word, '='), error);
        if (!row) return false;
        if (!value) value = *row->value_name ? value_in(*++words) : "true";
        if (!*value) return fail_invalid(error, "--%s needs a value", row->name);
        if (!assign(s, row, value, error)) return failure_prefix(error, "--%s: ", row->name);
        given[row - setting_table] = true;
    }
    return true;
}

static bool read_variable(settings *s, const setting *row, failure *error) {
    char name[64] = "NAVD_";
    for (size_t from = 0, to = strlen(name); row->name[from]; from++)
        name[to++] = row->name[from] == '-' ? '_' : ascii_upper(row->name[from]);
    const char *value = getenv(name);
    return assign(s, row, value && *value ? value : row->default_value, error) ||
           failure_prefix(error, "%s: ", name);
}

// No message quotes the token.
static bool assign_token(secret *token, text value, failure *error) {
    while (value.size && value.data[value.size - 1] == '\n') value.size--;
    value = text_trim(value);
    bool is_valid = value.size && value.size <= sizeof token->bytes;
    for (size_t i = 0; i < value.size; i++) is_valid &= value.data[i] > ' ' && value.data[i] <= '~';
    if (!is_valid)
        return fail_invalid(error,
                            "a token is 1 to %d ASCII characters, on one line, without spaces",
                            MAX_TOKEN_SIZE);
    memcpy(token->bytes, value.data, value.size);
    token->size = value.size;
    return true;
}

static bool read_token_file(secret *token, const char *path, failure *error) {
    FILE *file = fopen(path, "re");
    char contents[2 * MAX_TOKEN_SIZE];
    size_t size = file ? fread(contents, 1, sizeof contents, file) : 0;
    if (!file || ferror(file)) fail_invalid(error, "%s", strerror(errno));
    if (file) fclose(file);
    return !error->code && assign_token(token, (text){contents, size}, error);
}

// The token has no flag of its own, since any user can read a command line.
bool settings_read_token(settings *s, failure *error) {
    if (*s->token_file)
        return read_token_file(&s->token, s->token_file, error) ||
               failure_prefix(error, "--token-file: %s: ", s->token_file);
    const char *value = getenv("NAVD_TOKEN");
    return !value || !*value || assign_token(&s->token, text_of(value), error) ||
           failure_prefix(error, "NAVD_TOKEN: ");
}

bool settings_read(settings *s, int argc, char **argv, failure *error) {
    *s = (settings){0};
    bool given[COUNT_OF(setting_table)] = {0};
    if (argc > 1 && !read_flags(s, argv + 1, given, error)) return false;
    if (s->help || s->version) return true;
    for (size_t i = 0; i < setting_count; i++) {
        const setting *row = &setting_table[i];
        if (!given[i] && row->kind != SETTING_SWITCH && !read_variable(s, row, error)) return false;
    }
    return settings_read_token(s, error);
}

void settings_print_help(FILE *out) {
    fputs("usage: navd [FLAGS]\n\nServes paths and flow fields on named grids.\n\n", out);
    for (size_t i = 0; i < setting_count; i++) {
        const setting *row = &setting_table[i];
        fprintf(out, "  --%s %-*s %s", row->name, 20 - (int)strlen(row->name), row->value_name,
                row->help);
        if (*row->default_value) fprintf(out, " [%s]", row->default_value);
        fputc('\n', out);
    }
    fputs("\nDefaults are in brackets. Every setting also has a variable, such as\n"
          "NAVD_MAX_BODY for --max-body. The flag wins.\n",
          out);
}
