#include "codec/schema_notes.h"

#include <stdio.h>

#include "codec/wire.h"

// The field numbers of descriptor.proto.
enum { SET_FILE = 1, NAME = 1, FILE_PACKAGE = 2, FILE_SERVICE = 6, FILE_SOURCE_INFO = 9 };
enum { SERVICE_METHOD = 2, METHOD_SERVER_STREAMING = 6 };
enum { INFO_LOCATION = 1, LOCATION_PATH = 1, LOCATION_COMMENT = 3 };

enum { FULL_NAME_SIZE = 160 };

__asm__(".pushsection .rodata\n"
        "descriptor_set: .incbin \"" NAVD_DESCRIPTOR_SET "\"\n"
        "descriptor_set_end:\n"
        ".popsection");
extern const char descriptor_set[] __attribute__((visibility("hidden")));
extern const char descriptor_set_end[] __attribute__((visibility("hidden")));

struct schema_comment {
    struct schema_comment *next;
    char name[FULL_NAME_SIZE];
    char body[];
};

static text descriptor_set_bytes(void) {
    return (text){descriptor_set, (uintptr_t)descriptor_set_end - (uintptr_t)descriptor_set};
}

// A location's path is pairs of a field number and an index, down from the file.
static void name_location(text file, text path, char *name) {
    snprintf(name, FULL_NAME_SIZE, "%.*s", TEXT_QUOTE(wire_nth_field(file, FILE_PACKAGE, 0)));
    wire_field number = {.type = PROTOBUF_C_WIRE_TYPE_VARINT}, index = number;
    while (wire_read_value(&path, &number) && wire_read_value(&path, &index)) {
        file = wire_nth_field(file, number.bits, index.bits);
        size_t used = strlen(name);
        snprintf(name + used, FULL_NAME_SIZE - used, ".%.*s",
                 TEXT_QUOTE(wire_nth_field(file, NAME, 0)));
    }
}

static bool add_comment(schema_notes *notes, arena *a, text file, text location) {
    text body = text_trim(wire_nth_field(location, LOCATION_COMMENT, 0));
    if (!body.size) return true;
    struct schema_comment *comment = arena_zeroed(a, 1, sizeof *comment + body.size + 1);
    if (!comment) return false;
    name_location(file, wire_nth_field(location, LOCATION_PATH, 0), comment->name);
    // Each line starts with a space.
    for (size_t i = 0, size = 0; i < body.size; i++)
        if (body.data[i] != '\n') comment->body[size++] = body.data[i];
    comment->next = notes->comments;
    notes->comments = comment;
    return true;
}

bool schema_notes_read(schema_notes *notes, arena *a) {
    *notes = (schema_notes){0};
    wire_field file, location;
    for (text set = descriptor_set_bytes(); wire_next_field(&set, SET_FILE, &file);)
        for (text info = wire_nth_field(file.bytes, FILE_SOURCE_INFO, 0);
             wire_next_field(&info, INFO_LOCATION, &location);)
            if (!add_comment(notes, a, file.bytes, location.bytes)) return false;
    return true;
}

const char *schema_comment(const schema_notes *notes, const char *full_name, const char *member) {
    char name[FULL_NAME_SIZE];
    snprintf(name, sizeof name, "%s%s%s", full_name, member ? "." : "", member ? member : "");
    for (const struct schema_comment *each = notes->comments; each; each = each->next)
        if (strcmp(each->name, name) == 0) return each->body;
    return NULL;
}

bool schema_streams(const char *method_name) {
    wire_field file, rpc, flag;
    for (text set = descriptor_set_bytes(); wire_next_field(&set, SET_FILE, &file);)
        for (text service = wire_nth_field(file.bytes, FILE_SERVICE, 0);
             wire_next_field(&service, SERVICE_METHOD, &rpc);)
            if (text_is(wire_nth_field(rpc.bytes, NAME, 0), method_name))
                return wire_next_field(&rpc.bytes, METHOD_SERVER_STREAMING, &flag) && flag.bits;
    return false;
}
