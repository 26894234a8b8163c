// A call's input to its request, and its reply to its output: on the loop when they are small, and
// otherwise on a worker.
#include <navd/v1/nav.pb-c.h>

#include "codec/codec.h"
#include "codec/gzip.h"
#include "rpc/call_private.h"

enum { LARGEST_DECODED_ON_LOOP = 8 << 10, LARGEST_ENCODED_ON_LOOP = 32 << 10 };

static ProtobufCBinaryData *file_field(const message *m, const char *name) {
    return field_storage(m, message_find_field(m->descriptor, text_of(name)));
}

// A request that takes a form has the field `content_type`, for the form's boundary.
static bool set_form_type(const decoder *d, message *request, const char *type) {
    const message_field *field = message_find_field(request->descriptor, text_of("content_type"));
    if (!field) return true;
    *(const char **)field_storage(request, field) = type;
    return text_valid_utf8(text_of(type)) == strlen(type) ||
           fail_invalid(d->error, "Content-Type: is not UTF-8");
}

static message *decode_body(const decoder *d, const method *m, const call_input *input) {
    if (input->encoding == ENCODING_JSON) return decode_json(d, m->request_type, input->body);
    if (input->encoding == ENCODING_PROTOBUF)
        return decode_protobuf(d, m->request_type, input->body);
    message *request = decode_json(d, m->request_type, (text){0});
    if (request)
        *file_field(request, m->request_file) =
            (ProtobufCBinaryData){input->body.size, (uint8_t *)input->body.data};
    return request && input->form_type && !set_form_type(d, request, input->form_type) ? NULL
                                                                                       : request;
}

text call_keep_text(call *c, text value) {
    char *copy = arena_string(&c->arena, value);
    if (!copy) fail_memory(&c->error);
    return (text){copy, copy ? value.size : 0};
}

void call_store_body_part(call *c) {
    body_part *part = arena_allocate(&c->arena, sizeof *part + c->received.size);
    if (!part) {
        c->received.failed = true;
        return;
    }
    memcpy(part + 1, c->received.data, c->received.size);
    *part = (body_part){c->input.parts, {(char *)(part + 1), c->received.size}};
    c->input.parts = part;
    c->received.size = 0;
}

static bool join_parts(call *c, failure *error) {
    body_part last = {c->input.parts, c->input.body};
    size_t size = 0;
    for (const body_part *part = &last; part; part = part->previous) size += part->bytes.size;
    char *whole = arena_allocate(&c->arena, size);
    if (!whole) return fail_memory(error);
    c->input.body = (text){whole, size};
    c->input.parts = NULL;
    for (const body_part *part = &last; part; part = part->previous)
        memcpy(whole + (size -= part->bytes.size), part->bytes.data, part->bytes.size);
    return true;
}

// Anyone may call a public method, so a few bytes must not buy much memory there.
static bool unpack_body(call *c, failure *error) {
    const settings *limits = c->service->settings;
    bool is_public = c->method->is_public && limits->max_header < limits->max_body;
    size_t most = is_public ? limits->max_header : limits->max_body;
    if (gzip_unpacked_size(c->input.body) > most)
        return fail(error, CODE_RESOURCE_EXHAUSTED,
                    "the body unpacks to more than the limit of %zu bytes (see %s)", most,
                    is_public ? "--max-header" : "--max-body");
    if (!gzip_unpack(&c->input.body, &c->arena, error)) return false;
    c->input.is_gzipped = false;
    return true;
}

static void decode(call *c, failure *error) {
    const call_input *input = &c->input;
    if (input->parts && !join_parts(c, error)) return;
    if (input->is_gzipped && !unpack_body(c, error)) return;
    decoder d = {&c->arena, error, c->service->settings->max_values,
                 (int)c->service->settings->max_nesting};
    c->request = decode_body(&d, c->method, input);
    if (!c->request || (input->query.size && !decode_query(&d, c->request, input->query))) return;
    for (size_t i = 0; i < input->variable_count && !error->code; i++)
        decode_path_variable(&d, c->request, input->variables[i].name, input->variables[i].value);
}

static bool decode_step(task *t, int64_t budget) {
    (void)budget;
    decode(t->call, &t->error);
    return true;
}

void call_decode(call *c, call_stage *then) {
    const call_input *input = &c->input;
    size_t size = input->query.size + (input->encoding == ENCODING_FILE ? 0 : input->body.size);
    if (input->is_gzipped) size += input->body.size + gzip_unpacked_size(input->body);
    if (size > LARGEST_DECODED_ON_LOOP || input->parts) {
        c->is_unsliced = size > MAX_SLICE_BYTES || input->parts;
        call_work(c, EFFORT_HIGH, decode_step, then);
        return;
    }
    if (input->encoding != ENCODING_NONE) decode(c, &c->error);
    if (!c->error.code) then(c);
}

static void encode(call *c, failure *error) {
    if (c->output_encoding == ENCODING_JSON) {
        encode_json(&c->output, c->reply);
    } else if (c->output_encoding == ENCODING_PROTOBUF) {
        encode_protobuf(&c->output, c->reply);
    } else {
        const ProtobufCBinaryData *file = file_field(c->reply, c->method->reply_file);
        buffer_append(&c->output, file->data, file->len);
    }
    if (c->output.failed) fail_memory(error);
}

static bool encode_step(task *t, int64_t budget) {
    (void)budget;
    encode(t->call, &t->error);
    return true;
}

bool task_encode_reply(task *t) {
    call *c = t->call;
    if (c->output_encoding != ENCODING_NONE) encode(c, &t->error);
    c->private->is_reply_encoded = true;
    return !t->error.code;
}

// A reply is built in the arenas of its call and that call's children, so they bound its size.
static size_t arena_bytes(const call *c) {
    size_t bytes = c->arena.used;
    for (const call *child = c->children; child; child = child->sibling)
        bytes += arena_bytes(child);
    return bytes;
}

void call_encode(call *c) {
    size_t size = arena_bytes(c);
    c->private->retry = call_encode;
    c->builds_fields = false;
    c->is_unsliced = size > MAX_SLICE_BYTES;
    if (size > LARGEST_ENCODED_ON_LOOP)
        call_work(c, EFFORT_HIGH, encode_step, NULL);
    else
        encode(c, &c->error);
}

Navd__V1__Error call_describe_error(call *c) {
    Navd__V1__Error error = NAVD__V1__ERROR__INIT;
    error.code = (char *)code_name(c->error.code);
    error.message = c->error.message;
    return error;
}

void call_encode_error(call *c, encoding as) {
    Navd__V1__Error error = call_describe_error(c);
    buffer_clear(&c->output);
    (as == ENCODING_JSON ? encode_json : encode_protobuf)(&c->output, &error.base);
}
