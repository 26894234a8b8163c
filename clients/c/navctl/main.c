#include <stdio.h>
#include <stdlib.h>

#include "navctl.h"

int report_error(const invocation *in, int exit_code, const char *reason, const char *format, ...) {
    char words[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    Navd__V1__Error error = NAVD__V1__ERROR__INIT;
    error.code = (char *)reason;
    error.message = words;
    if (in->as_json) print_json(in, &error.base);
    fprintf(stderr, "navctl: %s\n", words);
    return exit_code;
}

int report_usage_error(const invocation *in) {
    report_error(in, EXIT_USAGE, "invalid_argument", "%s", in->decoder.error->message);
    fprintf(stderr, "Try \"navctl %s%s--help\".\n", in->command ? in->command->name : "",
            in->command ? " " : "");
    return EXIT_USAGE;
}

int report_input_error(const invocation *in) {
    return report_error(in, EXIT_FAILED, "invalid_argument", "%s", in->decoder.error->message);
}

int report_client_error(const invocation *in, const navd_client *client) {
    const navd_error *error = navd_client_error(client);
    return report_error(in, EXIT_FAILED, error->code, "%s", error->message);
}

static int run(invocation *in, int count, char **words) {
    if (count == 1 && strcmp(words[0], "--version") == 0) {
        puts("navctl " NAVD_VERSION);
        return EXIT_OK;
    }
    if (!read_command_line(in, count, words)) return report_usage_error(in);
    if (in->wants_help) {
        print_help(in);
        return EXIT_OK;
    }
    in->client = navd_client_create(&in->connection);
    if (!in->client) return report_error(in, EXIT_FAILED, "resource_exhausted", "out of memory");
    int status = in->command->run(in);
    navd_client_destroy(in->client);
    return status;
}

int main(int argc, char **argv) {
    nav_memory *memory = nav_memory_create(NULL);
    if (!memory) return EXIT_FAILED;
    arena storage;
    failure error = {0};
    arena_init(&storage, memory, NULL, 0);
    codec_init();
    invocation in = {.decoder = {&storage, &error, .max_values = SIZE_MAX}};
    int status = run(&in, argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("navctl: cannot write to standard output\n", stderr);
        status = EXIT_FAILED;
    }
    arena_free(&storage);
    nav_memory_destroy(memory);
    return status;
}
