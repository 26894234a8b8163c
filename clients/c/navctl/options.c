// The command line to a request.
#include <inttypes.h>
#include <stdlib.h>

#include "navctl.h"

enum { DEFAULT_TIMEOUT_SECONDS = 60, LONGEST_TIMEOUT_SECONDS = 86400 };

bool choose_method(invocation *in, const char *name) {
    const ProtobufCServiceDescriptor *service = &navd__v1__nav__descriptor;
    name_guess best = {.typed = text_of(name)};
    for (unsigned i = 0; i < service->n_methods; i++) {
        name_guess_offer(&best, service->methods[i].name);
        if (text_is_any_case(best.typed, service->methods[i].name))
            in->method = &service->methods[i];
    }
    if (!in->method)
        return fail_invalid(in->decoder.error, "unknown method \"%s\"; did you mean \"%s\"?", name,
                            best.name);
    in->request = message_create(in->decoder.arena, in->method->input);
    return in->request || fail_memory(in->decoder.error);
}

static void append_name(buffer *out, text name) {
    for (size_t i = 0; i < name.size; i++) {
        bool starts_word = name.data[i] == '-' && i + 1 < name.size;
        buffer_append_char(out, starts_word ? ascii_upper(name.data[++i]) : name.data[i]);
    }
}

bool set_request_field(const invocation *in, message *m, text name, const char *value) {
    buffer field = {.memory = in->decoder.arena->memory}, escaped = field;
    append_name(&field, name);
    for (; *value; value++) {
        if (*value == '%')
            buffer_append_string(&escaped, "%25");
        else
            buffer_append_char(&escaped, *value);
    }
    bool ok = field.failed || escaped.failed
                  ? fail_memory(in->decoder.error)
                  : decode_named(&in->decoder, m, buffer_text(&field), buffer_text(&escaped));
    buffer_free(&field);
    buffer_free(&escaped);
    return ok;
}

// Whether the option is a field that needs no value. An unknown one needs none to be refused.
static bool is_switch(const invocation *in, text name) {
    buffer path = {.memory = in->decoder.arena->memory};
    append_name(&path, name);
    const message_type *type = in->request ? in->request->descriptor : NULL;
    const message_field *field = NULL;
    for (text rest = buffer_text(&path); type && rest.size;) {
        field = message_find_field(type, text_cut(&rest, '.'));
        type = field && field->type == PROTOBUF_C_TYPE_MESSAGE ? field->descriptor : NULL;
    }
    buffer_free(&path);
    return !field || field->type == PROTOBUF_C_TYPE_BOOL;
}

static bool read_token(invocation *in, const char *path) {
    ProtobufCBinaryData file;
    if (!read_whole_file(in, path, &file)) return false;
    text contents = {(char *)file.data, file.len};
    in->connection.token = arena_string(in->decoder.arena, text_trim(text_cut(&contents, '\n')));
    return in->connection.token || fail_memory(in->decoder.error);
}

// As for the daemon, the file wins, and an empty variable counts as unset.
static bool read_token_from_environment(invocation *in) {
    const char *path = getenv("NAVD_TOKEN_FILE");
    if (path && *path) return read_token(in, path);
    in->connection.token = getenv("NAVD_TOKEN");
    return true;
}

static bool read_timeout(invocation *in, const char *value) {
    char *end;
    double seconds = strtod(value, &end);
    if (*end || !(seconds >= 0.001 && seconds <= LONGEST_TIMEOUT_SECONDS))
        return fail_invalid(in->decoder.error,
                            "--timeout: expected 0.001 to %d seconds, got \"%s\"",
                            LONGEST_TIMEOUT_SECONDS, value);
    in->connection.timeout_ms = (uint32_t)(seconds * 1000 + 0.5);
    return true;
}

static const own_option *find_own_option(const invocation *in, text name) {
    const own_option *option = in->command ? in->command->options : NULL;
    for (; option && option->name; option++)
        if (text_is(name, option->name)) return option;
    return NULL;
}

static bool set_own_option(invocation *in, const own_option *option, const char *value) {
    void *storage = (char *)in + option->offset;
    if (option->kind == OPTION_STRING) {
        *(const char **)storage = value;
        return true;
    }
    if (option->kind == OPTION_SWITCH) {
        *(bool *)storage = strcmp(value, "true") == 0;
        return *(bool *)storage ||
               fail_invalid(in->decoder.error, "--%s takes no value", option->name);
    }
    uint64_t *number = storage;
    return (text_to_unsigned(text_of(value), number) && *number >= 1 && *number <= option->max) ||
           fail_invalid(in->decoder.error, "--%s: expected 1 to %" PRIu64 ", got \"%s\"",
                        option->name, option->max, value);
}

static bool takes_value(const invocation *in, text name) {
    const own_option *option = find_own_option(in, name);
    if (option) return option->kind != OPTION_SWITCH;
    return text_is(name, "address") || text_is(name, "token-file") || text_is(name, "timeout") ||
           !is_switch(in, name);
}

static bool set_option(invocation *in, text name, const char *value) {
    const own_option *option = find_own_option(in, name);
    if (option) return set_own_option(in, option, value);
    if (text_is(name, "token-file")) return read_token(in, value);
    if (text_is(name, "timeout")) return read_timeout(in, value);
    if (text_is(name, "address")) {
        in->connection.address = value;
        return true;
    }
    return in->request ? set_request_field(in, in->request, name, value)
                       : fail_invalid(in->decoder.error, "unknown option --%.*s", TEXT_QUOTE(name));
}

// Reads the option at `*at`, and moves on to its value if that is the next word.
static bool read_option(invocation *in, char ***at, char **end) {
    const char *word = **at + 2, *equals = strchr(word, '=');
    if (equals) return set_option(in, (text){word, (size_t)(equals - word)}, equals + 1);
    if (!takes_value(in, text_of(word))) return set_option(in, text_of(word), "true");
    if (*at + 1 == end) return fail_invalid(in->decoder.error, "--%s needs a value", word);
    return set_option(in, text_of(word), *++*at);
}

static bool choose_command(invocation *in, const char *name) {
    name_guess best = {.typed = text_of(name)};
    for (const command *row = commands; row < commands + command_count; row++) {
        name_guess_offer(&best, row->name);
        if (strcmp(row->name, name) != 0) continue;
        in->command = row;
        return !row->method || choose_method(in, row->method);
    }
    return fail_invalid(in->decoder.error, "unknown command \"%s\"; did you mean \"%s\"?", name,
                        best.name);
}

static bool place_arguments(invocation *in) {
    const command *row = in->command;
    text fields = text_of(row->fields);
    for (; fields.size && in->argument_count; in->argument_count--)
        if (!set_request_field(in, in->request, text_cut(&fields, ' '), *in->arguments++))
            return false;
    return (!fields.size && in->argument_count >= row->min_arguments &&
            in->argument_count <= row->max_arguments) ||
           fail_invalid(in->decoder.error, "usage: navctl %s %s", row->name, row->arguments);
}

static bool read_word(invocation *in, char ***at, char **end, bool allows_options) {
    const char *word = **at;
    if (allows_options && strcmp(word, "--json") == 0) return in->as_json = true;
    if (allows_options && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0))
        return in->wants_help = true;
    if (allows_options && strncmp(word, "--", 2) == 0) return read_option(in, at, end);
    if (!in->command && strcmp(word, "help") == 0) return in->wants_help = true;
    if (!in->command) return choose_command(in, word);
    in->arguments[in->argument_count++] = **at;
    return true;
}

// For an error that came before --json was reached.
static bool fail_before(invocation *in, char **at, char **end) {
    for (; at < end && strcmp(*at, "--") != 0; at++) in->as_json |= strcmp(*at, "--json") == 0;
    return false;
}

bool read_command_line(invocation *in, int count, char **words) {
    in->connection =
        (navd_client_def){getenv("NAVD_ADDRESS"), NULL, DEFAULT_TIMEOUT_SECONDS * 1000};
    in->arguments = words; // gathered in place, behind the words being read
    bool allows_options = true;
    for (char **at = words; at < words + count; at++) {
        if (allows_options && strcmp(*at, "--") == 0)
            allows_options = false;
        else if (!read_word(in, &at, words + count, allows_options))
            return fail_before(in, at, words + count);
    }
    if (in->wants_help) return true;
    if (!in->connection.token && !read_token_from_environment(in)) return false;
    return in->command ? place_arguments(in) : fail_invalid(in->decoder.error, "give a command");
}
