// The daemon's settings. One table drives the flags, the NAVD_ variables, --help and the limits
// that /v1/info reports.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/failure.h"
#include "base/text.h"

enum { MAX_SETTINGS = 96, MAX_LISTENERS = 16, MAX_TOKEN_SIZE = 1024 };

typedef struct text_list {
    text items[MAX_LISTENERS];
    size_t count;
} text_list;

enum { LOG_AS_TEXT, LOG_AS_JSON };
enum { SYNC_TO_OS, SYNC_TO_DISK };

typedef struct secret {
    char bytes[MAX_TOKEN_SIZE];
    size_t size; // 0: there is none
} secret;

// Strings point into the command line and the environment.
typedef struct settings {
    text_list listen;
    const char *token_file;
    secret token; // from that file, or else NAVD_TOKEN; only the loop thread may read it
    bool allow_anonymous;
    text_list allow_host;
    uint64_t workers; // 0: one for each CPU
    const char *maps;
    const char *data_dir;
    unsigned data_sync;
    const char *record;
    unsigned simd; // a nav_simd
    unsigned log_level, log_format;
    uint64_t slow_request_ms; // 0: none is logged
    uint64_t stop_timeout_ms;
    uint64_t save_timeout_ms;
    uint64_t recovery_wait_ms;
    uint64_t delete_wait_ms;
    uint64_t slice_us;
    uint64_t field_builds; // 0: as many as there are workers

    uint64_t max_memory, max_grid_memory; // 0: no limit
    uint64_t max_body, max_header, max_values, max_nesting, max_import;
    uint64_t max_connections, max_pipeline, max_unsent, max_queue;
    uint64_t max_idle_ms, max_stall_ms;
    uint64_t max_grids, max_cells, max_obstacles, max_fields;
    uint64_t max_crowds, max_agents, max_trees;
    uint64_t max_targets, max_watches, max_listeners, max_request_ids, max_kept_replies;
    uint64_t max_graphs, max_nodes, max_edges;
    uint64_t max_ops, max_queries, max_calls, max_flood;
    uint64_t max_record;

    bool help, version;
} settings;

typedef enum setting_kind {
    SETTING_SWITCH,  // has no value and no variable
    SETTING_BOOLEAN, // true if the flag has no value
    SETTING_STRING,
    SETTING_CHOICE, // the index of one of the words of its value_name, which are split by |
    SETTING_LIST,   // the flag repeats, and the variable has commas
    SETTING_COUNT,
    SETTING_SIZE,   // may end in K, M or G
    SETTING_MEMORY, // a size, or "auto" for a share of the cgroup's limit
} setting_kind;

typedef struct setting {
    const char *name; // the flag without its dashes; a limit's starts with "max-"
    const char *value_name;
    setting_kind kind;
    size_t offset;
    const char *default_value;
    uint64_t min, max;
    const char *help;
} setting;

extern const setting setting_table[];
extern const size_t setting_count;

// A flag wins over its variable, which wins over the default.
bool settings_read(settings *s, int argc, char **argv, failure *error);

// Reads the token, or reads it again. A failure leaves the old one.
bool settings_read_token(settings *s, failure *error);

void settings_print_help(FILE *out);

// The value of a count or a size.
uint64_t setting_number(const settings *s, const setting *row);
