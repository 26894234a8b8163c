// The REST routes as an OpenAPI 3.0 document, from the method table and the schema.
#include <stdio.h>

#include "codec/codec.h"
#include "codec/schema_notes.h"
#include "methods/handlers.h"

enum { MOST_TYPES = 1024, NAME_SIZE = 128 };

typedef struct document {
    buffer json;
    schema_notes notes;
    const message_type *types[MOST_TYPES]; // that have been referred to
    size_t type_count;
} document;

// Writes JSON in which ' stands for ", and each % for the next argument: a string, to be quoted.
// A comma before a closing bracket is dropped, so that every item can end in one.
static void emit(document *d, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    for (buffer *out = &d->json; *pattern; pattern++) {
        bool closes = *pattern == '}' || *pattern == ']';
        if (closes && out->size && out->data[out->size - 1] == ',') out->size--;
        if (*pattern == '%')
            encode_json_string(out, va_arg(arguments, const char *));
        else
            buffer_append_char(out, *pattern == '\'' ? '"' : *pattern);
    }
    va_end(arguments);
}

static void describe(document *d, const char *full_name, const char *member) {
    const char *comment = schema_comment(&d->notes, full_name, member);
    if (comment) emit(d, "'description':%,", comment);
}

static const char *short_name(const message_type *type) {
    return type->name + strlen(type->package_name) + 1;
}

static void refer(document *d, const message_type *type) {
    size_t known = 0;
    while (known < d->type_count && d->types[known] != type) known++;
    if (known == d->type_count && known < MOST_TYPES) d->types[d->type_count++] = type;
    char target[NAME_SIZE];
    snprintf(target, sizeof target, "#/components/schemas/%s", short_name(type));
    emit(d, "{'$ref':%},", target);
}

static const char *scalar_keywords(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_DOUBLE: return "'type':'number','format':'double',";
    case PROTOBUF_C_TYPE_FLOAT: return "'type':'number','format':'float',";
    case PROTOBUF_C_TYPE_BOOL: return "'type':'boolean',";
    case PROTOBUF_C_TYPE_STRING: return "'type':'string',";
    case PROTOBUF_C_TYPE_BYTES: return "'type':'string','format':'byte',";
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32: return "'type':'integer','format':'int32',";
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64: return "'type':'integer','format':'int64',";
    default: return "'type':'integer','format':'int64','minimum':0,";
    }
}

// A message is written as a pair in a query string.
static void write_value(document *d, const message_field *field, bool in_url) {
    if (field->type == PROTOBUF_C_TYPE_ENUM) {
        const ProtobufCEnumDescriptor *type = field->descriptor;
        emit(d, "'type':'string','enum':[");
        for (unsigned i = 0; i < type->n_values; i++) emit(d, "%,", type->values[i].name);
        emit(d, "],");
    } else if (field->type != PROTOBUF_C_TYPE_MESSAGE) {
        emit(d, scalar_keywords(field->type));
    } else if (in_url) {
        emit(d, "'type':'string','example':'3,4',");
    } else {
        emit(d, "'allOf':[");
        refer(d, field->descriptor);
        emit(d, "],");
    }
}

static void write_field(document *d, const message_field *field, bool in_url) {
    if (field_is_map(field)) {
        emit(d, "'type':'object','additionalProperties':{");
        field = &((const message_type *)field->descriptor)->fields[1];
    } else if (field_is_repeated(field)) {
        emit(d, "'type':'array','items':{");
    } else {
        write_value(d, field, in_url);
        return;
    }
    write_value(d, field, in_url);
    emit(d, "},");
}

// JSON has no such number, so it is written as a string. The field's comment says if it can occur.
static bool is_list_with_nan(const document *d, const message_type *type,
                             const message_field *field) {
    const char *comment = schema_comment(&d->notes, type->name, field->name);
    return field->type == PROTOBUF_C_TYPE_FLOAT && field_is_repeated(field) && comment &&
           strstr(comment, "NaN");
}

static void write_type(document *d, const message_type *type) {
    emit(d, "%:{'type':'object',", short_name(type));
    describe(d, type->name, NULL);
    emit(d, "'properties':{");
    for (size_t index = 0; index < type->n_fields; index++) {
        const message_field *field = &type->fields[index];
        char name[FIELD_NAME_SIZE];
        field_json_name(field, name);
        emit(d, "%:{", name);
        describe(d, type->name, field->name);
        if (is_list_with_nan(d, type, field))
            emit(d, "'type':'array','items':{'oneOf':[{'type':'number','format':'float'},"
                    "{'type':'string','enum':['NaN']}]},");
        else
            write_field(d, field, false);
        emit(d, "},");
    }
    emit(d, "}},");
}

static bool is_pair(const message_type *type) {
    return type == &navd__v1__place__descriptor || type == &navd__v1__point__descriptor ||
           type == &navd__v1__cell__descriptor;
}

static bool is_in_path(const char *route, const char *name) {
    char variable[NAME_SIZE + 2];
    snprintf(variable, sizeof variable, "{%s}", name);
    return strstr(route, variable) != NULL;
}

// The fields of `type` that the URL carries. `prefix` is the dotted way to that message.
static void write_parameters(document *d, const method *m, const message_type *type,
                             const char *prefix, bool with_query) {
    for (size_t index = 0; index < type->n_fields; index++) {
        const message_field *field = &type->fields[index];
        char own[FIELD_NAME_SIZE], name[NAME_SIZE];
        field_json_name(field, own);
        snprintf(name, sizeof name, "%.60s%s%s", prefix, *prefix ? "." : "", own);
        bool in_path = is_in_path(m->route, name);
        if (!in_path && (!with_query || field->type == PROTOBUF_C_TYPE_BYTES)) continue;
        if (field->type == PROTOBUF_C_TYPE_MESSAGE && !is_pair(field->descriptor)) {
            if (!field_is_repeated(field)) write_parameters(d, m, field->descriptor, name, true);
            continue;
        }
        emit(d, in_path ? "{'name':%,'in':'path','required':true," : "{'name':%,'in':'query',",
             name);
        describe(d, type->name, field->name);
        emit(d, "'schema':{");
        write_field(d, field, true);
        emit(d, "}},");
    }
}

static void write_content(document *d, const char *media, const message_type *type, bool is_file) {
    emit(d, "'content':{%:{'schema':", media);
    if (is_file)
        emit(d, "{'type':'string','format':'binary'}");
    else
        refer(d, type);
    emit(d, "}},");
}

static void write_responses(document *d, const method *m) {
    const char *media = schema_streams(m->name) ? "text/event-stream" : "application/json";
    emit(d, "'responses':{'200':{'description':'Success',");
    write_content(d, m->reply_file ? "*/*" : media, m->reply_type, m->reply_file);
    emit(d, "},'default':{'description':'Failure',");
    write_content(d, "application/json", &navd__v1__error__descriptor, false);
    emit(d, "}},");
}

static void write_operation(document *d, const method *m, text verb, const char *id_suffix) {
    char lower[8] = {0}, id[NAME_SIZE];
    for (size_t i = 0; i < verb.size && i < sizeof lower - 1; i++)
        lower[i] = ascii_lower(verb.data[i]);
    snprintf(id, sizeof id, "%s%s", m->name, id_suffix);
    bool has_body = text_is(verb, "POST") || text_is(verb, "PUT");
    emit(d, "%:{'operationId':%,", lower, id);
    describe(d, navd__v1__nav__descriptor.name, m->name);
    emit(d, "'parameters':[");
    write_parameters(d, m, m->request_type, "", !has_body || m->request_file);
    emit(d, "],");
    if (has_body) {
        emit(d, "'requestBody':{");
        write_content(d, m->request_file ? "application/octet-stream" : "application/json",
                      m->request_type, m->request_file);
        emit(d, "},");
    }
    write_responses(d, m);
    if (m->is_public) emit(d, "'security':[],");
    emit(d, "},");
}

static const char *path_of(const method *m) {
    return strchr(m->route, ' ') + 1;
}

// Writes all the operations of a path when given the first.
static void write_path(document *d, const method *first) {
    for (const method *m = methods; m < first; m++)
        if (strcmp(path_of(m), path_of(first)) == 0) return;
    emit(d, "%:{", path_of(first));
    for (const method *m = first; m < methods + method_count; m++) {
        if (strcmp(path_of(m), path_of(first)) != 0) continue;
        text route = text_of(m->route), verb = text_cut(&route, ' ');
        write_operation(d, m, verb, "");
        if (m->access == READS && text_is(verb, "POST"))
            write_operation(d, m, text_of("GET"), "ByQuery");
    }
    emit(d, "},");
}

static void write_document(document *d) {
    emit(d, "{'openapi':'3.0.3','info':{'title':'navd','version':%},'paths':{", NAVD_VERSION);
    for (const method *m = methods; m < methods + method_count; m++) write_path(d, m);
    // The empty requirement is for a daemon that has no token.
    emit(d, "},'security':[{'bearer':[]},{}],'components':{");
    emit(d, "'securitySchemes':{'bearer':{'type':'http','scheme':'bearer'}},'schemas':{");
    for (size_t i = 0; i < d->type_count; i++) write_type(d, d->types[i]);
    emit(d, "}}}\n");
}

static bool openapi_step(task *t, int64_t budget) {
    (void)budget;
    Navd__V1__GetOpenApiResponse *reply = t->call->reply;
    document d = {.json = {.memory = t->arena->memory}};
    if (schema_notes_read(&d.notes, t->arena)) write_document(&d);
    if (d.json.size && !d.json.failed)
        reply->data =
            (ProtobufCBinaryData){d.json.size, arena_copy(t->arena, d.json.data, d.json.size)};
    if (!reply->data.data) fail_memory(&t->error);
    reply->content_type = "application/json";
    buffer_free(&d.json);
    return true;
}

void get_openapi(call *c) {
    call_work(c, EFFORT_HIGH, openapi_step, NULL);
}
