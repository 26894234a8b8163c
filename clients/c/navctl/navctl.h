// A command is a row of a table: a method, and the fields of its request that the arguments fill.
// Every other field of that request is an option, so new fields need no code here.
#pragma once

#include <navd/client.h>

#include "codec/codec.h"

enum { EXIT_OK, EXIT_FAILED, EXIT_USAGE, EXIT_DECLINED };

typedef struct invocation invocation;

// An option that is a command's own, and no field of its request.
typedef struct own_option {
    const char *name;
    enum { OPTION_SWITCH, OPTION_NUMBER, OPTION_STRING } kind;
    size_t offset; // in the invocation
    uint64_t max;  // of a number, which is at least 1
} own_option;

typedef struct command {
    const char *name, *arguments, *summary;
    const char *method;                  // NULL if it makes requests of its own
    const char *fields;                  // that the first arguments fill, separated by spaces
    size_t min_arguments, max_arguments; // how many arguments follow those
    int (*run)(invocation *);
    const char *details;       // for --help
    const own_option *options; // NULL, or a list that ends in one without a name
} command;

typedef struct {
    uint64_t seconds, connections, depth, range;
} bench_options;

typedef struct {
    uint64_t tick, revision; // where to stop, or 0
    const char *crowd;       // whose tick that is; NULL for any
    const char *grid;        // NULL for the recorded name
    bool prints;
} replay_options;

struct invocation {
    const command *command;
    char **arguments; // those that fill no field
    size_t argument_count;
    bool as_json, wants_help;
    navd_client_def connection;
    bench_options bench;
    replay_options replay;

    navd_client *client;
    const ProtobufCMethodDescriptor *method;
    message *request;
    decoder decoder; // its arena lasts as long as the invocation
};

extern const command commands[];
extern const size_t command_count;

// main.c. These print the error, and return the exit code.
int report_error(const invocation *in, int exit_code, const char *reason, const char *format, ...)
    PRINTF_LIKE(4);
int report_usage_error(const invocation *in); // with the decoder's error
int report_input_error(const invocation *in); // likewise, for a bad file
int report_client_error(const invocation *in, const navd_client *client);

// options.c. These fail into the decoder's error.
bool read_command_line(invocation *in, int count, char **words);
bool choose_method(invocation *in, const char *name);
// `name` is a path such as "origin.x", in any of the usual cases. `value` is as in a query string.
bool set_request_field(const invocation *in, message *m, text name, const char *value);

// help.c
void print_help(const invocation *in);

// output.c
bool print_json(const invocation *in, const message *m);
// As JSON if that was asked for, or else a line for each field.
int print_message(const invocation *in, const message *m);

// files.c. "-" is standard input or output. They fail into the decoder's error.
bool read_whole_file(const invocation *in, const char *path, ProtobufCBinaryData *file);
// Fills an ImportGrid request with a map, the files that it refers to, and the options beside it.
bool read_map_files(invocation *in, const char *path);
bool write_whole_file(const invocation *in, const char *path, ProtobufCBinaryData file);

// bench.c
int run_bench(invocation *in);

// replay.c
int run_replay(invocation *in);
