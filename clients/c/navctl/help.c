#include <stdio.h>

#include "navctl.h"

static const char GENERAL[] =
    "\nOptions of every command:\n"
    "  --address ADDR     HOST:PORT or unix:PATH (default: $NAVD_ADDRESS, or 127.0.0.1:7420)\n"
    "  --token-file FILE  holds the bearer token (default: $NAVD_TOKEN_FILE, or $NAVD_TOKEN)\n"
    "  --timeout SECONDS  the deadline of each request (default: 60)\n"
    "  --json             print the reply, or the error, as one line of JSON\n"
    "  -h, --help\n"
    "\nA place is X,Y in world units, or cell:COL,ROW.\n"
    "Exit codes: 0 done, 1 failed, 2 bad usage, 3 no path was found, the edit was refused or\n"
    "a replayed answer differs.\n";

static void print_option_name(const char *name) {
    for (; *name; name++) putchar(*name == '_' ? '-' : *name);
}

static void print_choices(const ProtobufCEnumDescriptor *type) {
    for (unsigned i = 0; i < type->n_values; i++) {
        putchar(i ? '|' : ' ');
        for (const char *c = type->values[i].name; *c; c++) putchar(ascii_lower(*c));
    }
}

static void print_members(const message_type *type) {
    if (message_find_field(type, text_of("x")) || message_find_field(type, text_of("col"))) {
        fputs(type == &navd__v1__place__descriptor ? " PLACE" : " A,B", stdout);
        return;
    }
    for (unsigned i = 0; i < type->n_fields; i++) {
        fputs(i ? "," : ".{", stdout);
        print_option_name(type->fields[i].name);
    }
    fputs("} VALUE", stdout);
}

static void print_option(const message_field *field) {
    fputs("  --", stdout);
    print_option_name(field->name);
    switch (field->type) {
    case PROTOBUF_C_TYPE_ENUM: print_choices(field->descriptor); break;
    case PROTOBUF_C_TYPE_MESSAGE: print_members(field->descriptor); break;
    case PROTOBUF_C_TYPE_BOOL: fputs("[=false]", stdout); break;
    case PROTOBUF_C_TYPE_STRING: fputs(" TEXT", stdout); break;
    default: fputs(" NUMBER", stdout);
    }
    puts(field_is_repeated(field) ? "  (repeatable)" : "");
}

static bool is_argument(const command *row, const message_field *field) {
    for (text rest = text_of(row->fields); rest.size;)
        if (text_is(text_cut(&rest, ' '), field->name)) return true;
    return field->type == PROTOBUF_C_TYPE_BYTES;
}

static void print_command(const command *row, const message *request) {
    printf("usage: navctl %s %s\n\n%c%s.\n", row->name, row->arguments,
           ascii_upper(row->summary[0]), row->summary + 1);
    if (row->details) printf("\n%s", row->details);
    for (unsigned i = 0, shown = 0; request && i < request->descriptor->n_fields; i++) {
        const message_field *field = &request->descriptor->fields[i];
        if (is_argument(row, field)) continue;
        if (!shown++) printf("\nOptions, which are the fields of %s:\n", row->method);
        print_option(field);
    }
}

static void print_commands(void) {
    puts("usage: navctl COMMAND [ARGUMENT...] [OPTION...]\n       navctl --version\n\nCommands:");
    for (const command *row = commands; row < commands + command_count; row++)
        printf("  %-8s%-22s%s\n", row->name, row->arguments, row->summary);
    puts("\n\"navctl COMMAND --help\" lists the options of one.");
}

void print_help(const invocation *in) {
    if (in->command)
        print_command(in->command, in->request);
    else
        print_commands();
    fputs(GENERAL, stdout);
}
