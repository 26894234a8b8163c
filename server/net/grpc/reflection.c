// grpc.reflection.v1, and v1alpha, whose messages are the same. It serves the files of a descriptor
// set that is built into the program.
#include <grpc/reflection/v1/reflection.pb-c.h>

#include "codec/wire.h"
#include "net/grpc/grpc.h"

#define ASKS(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_##name
#define GIVES(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_##name

typedef Grpc__Reflection__V1__ServerReflectionRequest reflection_request;
typedef Grpc__Reflection__V1__ServerReflectionResponse reflection_reply;

// The field numbers of descriptor.proto.
enum { SET_FILE = 1, NAME = 1, FILE_PACKAGE = 2 };
enum { STATUS_NOT_FOUND = 5 };

typedef enum scope_kind { IN_FILE, IN_MESSAGE, IN_MEMBER_LIST, IN_NOTHING } scope_kind;

// Which fields of a descriptor hold named declarations, and of what kind those are.
static const struct {
    scope_kind outer;
    uint32_t field;
    scope_kind inner;
} declarations[] = {
    {IN_FILE, 4, IN_MESSAGE},        {IN_FILE, 5, IN_MEMBER_LIST}, {IN_FILE, 6, IN_MEMBER_LIST},
    {IN_MESSAGE, 2, IN_NOTHING},     {IN_MESSAGE, 3, IN_MESSAGE},  {IN_MESSAGE, 4, IN_MEMBER_LIST},
    {IN_MEMBER_LIST, 2, IN_NOTHING}, // an enum's values, or a service's methods
};

static const char *const service_names[] = {"navd.v1.Nav", "grpc.health.v1.Health",
                                            "grpc.reflection.v1.ServerReflection",
                                            "grpc.reflection.v1alpha.ServerReflection"};

__asm__(".pushsection .rodata\n"
        "served_files: .incbin \"" NAVD_REFLECTION_SET "\"\n"
        "served_files_end:\n"
        ".popsection");
extern const char served_files[] __attribute__((visibility("hidden")));
extern const char served_files_end[] __attribute__((visibility("hidden")));

// What follows `name` and a dot at the start of `symbol`, or NULL. "" if the two are the same.
static const char *skip_name(const char *symbol, text name) {
    if (strncmp(symbol, name.data, name.size) != 0) return NULL;
    const char *rest = symbol + name.size;
    if (!*rest) return rest;
    return rest[0] == '.' && rest[1] ? rest + 1 : NULL;
}

static bool declares(text scope, scope_kind kind, const char *symbol) {
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        if (declarations[i].outer != kind) continue;
        wire_field inner;
        for (text left = scope; wire_next_field(&left, declarations[i].field, &inner);) {
            const char *rest = skip_name(symbol, wire_nth_field(inner.bytes, NAME, 0));
            if (rest && (!*rest || declares(inner.bytes, declarations[i].inner, rest))) return true;
        }
    }
    return false;
}

static bool has_symbol(text file, const char *symbol) {
    const char *rest = skip_name(symbol, wire_nth_field(file, FILE_PACKAGE, 0));
    return rest && declares(file, IN_FILE, rest);
}

static bool has_name(text file, const char *name) {
    return text_is(wire_nth_field(file, NAME, 0), name);
}

// Empty if there is none.
static text find_file(bool (*matches)(text file, const char *), const char *wanted) {
    text set = {served_files, (uintptr_t)served_files_end - (uintptr_t)served_files};
    for (wire_field file; wire_next_field(&set, SET_FILE, &file);)
        if (matches(file.bytes, wanted)) return file.bytes;
    return (text){0};
}

// These return false when out of memory.

static bool give_not_found(arena *a, reflection_reply *reply) {
    reply->message_response_case = GIVES(ERROR_RESPONSE);
    reply->error_response = message_create(a, &grpc__reflection__v1__error_response__descriptor);
    if (!reply->error_response) return false;
    reply->error_response->error_code = STATUS_NOT_FOUND;
    reply->error_response->error_message = "there is no such file, symbol or extension";
    return true;
}

static bool give_file(arena *a, reflection_reply *reply, text file) {
    if (!file.size) return give_not_found(a, reply);
    Grpc__Reflection__V1__FileDescriptorResponse *files =
        message_create(a, &grpc__reflection__v1__file_descriptor_response__descriptor);
    if (!files) return false;
    ProtobufCBinaryData bytes = {file.size, (uint8_t *)file.data};
    files->file_descriptor_proto = arena_copy(a, &bytes, sizeof bytes);
    files->n_file_descriptor_proto = 1;
    reply->message_response_case = GIVES(FILE_DESCRIPTOR_RESPONSE);
    reply->file_descriptor_response = files;
    return files->file_descriptor_proto != NULL;
}

static bool give_no_extensions(arena *a, reflection_reply *reply, char *type) {
    if (!find_file(has_symbol, type).size) return give_not_found(a, reply);
    reply->message_response_case = GIVES(ALL_EXTENSION_NUMBERS_RESPONSE);
    reply->all_extension_numbers_response =
        message_create(a, &grpc__reflection__v1__extension_number_response__descriptor);
    if (!reply->all_extension_numbers_response) return false;
    reply->all_extension_numbers_response->base_type_name = type;
    return true;
}

static bool give_services(arena *a, reflection_reply *reply) {
    Grpc__Reflection__V1__ListServiceResponse *all =
        message_create(a, &grpc__reflection__v1__list_service_response__descriptor);
    if (!all) return false;
    all->n_service = COUNT_OF(service_names);
    all->service =
        message_create_list(a, &grpc__reflection__v1__service_response__descriptor, all->n_service);
    if (!all->service) return false;
    for (size_t i = 0; i < all->n_service; i++) all->service[i]->name = (char *)service_names[i];
    reply->message_response_case = GIVES(LIST_SERVICES_RESPONSE);
    reply->list_services_response = all;
    return true;
}

static bool give_answer(arena *a, const reflection_request *request, reflection_reply *reply) {
    switch (request->message_request_case) {
    case ASKS(FILE_BY_FILENAME):
        return give_file(a, reply, find_file(has_name, request->file_by_filename));
    case ASKS(FILE_CONTAINING_SYMBOL):
        return give_file(a, reply, find_file(has_symbol, request->file_containing_symbol));
    case ASKS(ALL_EXTENSION_NUMBERS_OF_TYPE):
        return give_no_extensions(a, reply, request->all_extension_numbers_of_type);
    case ASKS(LIST_SERVICES): return give_services(a, reply);
    default: return give_not_found(a, reply);
    }
}

static void reflect(call *c) {
    reflection_request *request = c->request;
    reflection_reply *reply = c->reply;
    reply->valid_host = request->host;
    reply->original_request = request;
    if (!give_answer(&c->arena, request, reply)) fail_memory(&c->error);
}

const method grpc_reflection = {
    "ServerReflectionInfo",
    "",
    NO_RESOURCE,
    .start = reflect,
    .request_type = &grpc__reflection__v1__server_reflection_request__descriptor,
    .reply_type = &grpc__reflection__v1__server_reflection_response__descriptor};
