// Frames to calls and back. The envelopes of stream.proto are read and written by hand, so that
// the messages inside them are not copied, and a large one is not decoded on the loop.
#include "net/stream/frames.h"

#include "codec/codec.h"
#include "codec/wire.h"
#include "net/connection.h"

enum { MOST_FRAME_FIELDS = 32, MOST_ENVELOPE_BYTES = 1024 };
enum {
    CLIENT_ID = 1,
    CLIENT_METHOD,
    CLIENT_REQUEST,
    CLIENT_TIMEOUT_MS,
    CLIENT_CANCEL,
    CLIENT_TOKEN
};
enum { SERVER_ID = 1, SERVER_REPLY, SERVER_ERROR, SERVER_EVENT };

typedef struct client_frame {
    uint32_t id, timeout_ms, unknown_field;
    text method, request, token;
    bool cancel;
} client_frame;

static uint32_t *id_of(const call *request) {
    return request->envelope;
}

static void send_frame(connection *c, uint32_t id, uint32_t kind, buffer *payload) {
    char storage[32];
    buffer envelope = {.data = storage, .capacity = sizeof storage};
    wire_write_field(&envelope, SERVER_ID, PROTOBUF_C_WIRE_TYPE_VARINT, id);
    wire_write_field(&envelope, kind, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, payload->size);
    c->stream.send(c, buffer_text(&envelope), payload);
}

bool frames_begin(connection *c) {
    return connection_begin_request(c, sizeof(uint32_t));
}

void frames_answer(connection *c, call *finished) {
    if (finished->output.size > INT32_MAX)
        fail(&finished->error, CODE_RESOURCE_EXHAUSTED, "the reply is larger than 2 GiB");
    if (finished->error.code) call_encode_error(finished, ENCODING_PROTOBUF);
    send_frame(c, *id_of(finished), finished->error.code ? SERVER_ERROR : SERVER_REPLY,
               &finished->output);
    call_destroy(finished);
}

void frames_push(connection *c, call *open, const message *event) {
    encode_protobuf(&open->output, event);
    send_frame(c, *id_of(open), SERVER_EVENT, &open->output);
    buffer_clear(&open->output);
}

void frames_refuse(connection *c) {
    connection_end(c);
    connection_submit(c, 0);
}

static bool read_frame(text bytes, client_frame *frame) {
    *frame = (client_frame){.request = {"", 0}};
    wire_field field;
    for (int count = 0; bytes.size; count++) {
        if (count == MOST_FRAME_FIELDS || !wire_read_field(&bytes, &field)) return false;
        bool is_bytes = field.number == CLIENT_METHOD || field.number == CLIENT_REQUEST ||
                        field.number == CLIENT_TOKEN;
        bool is_number = field.type == PROTOBUF_C_WIRE_TYPE_VARINT && field.bits <= UINT32_MAX;
        if (field.number <= CLIENT_TOKEN &&
            !(is_bytes ? field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED : is_number))
            return false;
        switch (field.number) {
        case CLIENT_ID: frame->id = (uint32_t)field.bits; break;
        case CLIENT_METHOD: frame->method = field.bytes; break;
        case CLIENT_REQUEST: frame->request = field.bytes; break;
        case CLIENT_TIMEOUT_MS: frame->timeout_ms = (uint32_t)field.bits; break;
        case CLIENT_CANCEL: frame->cancel = field.bits; break;
        case CLIENT_TOKEN: frame->token = field.bytes; break;
        default: frame->unknown_field = field.number;
        }
    }
    return frame->id != 0;
}

static void cancel(connection *c, uint32_t id) {
    connection_drop_request(c);
    for (call *request = NULL; (request = session_next_call(&c->session, request));) {
        if (*id_of(request) != id) continue;
        call_cancel(request, CODE_CANCELED, "the client cancelled the request");
        return;
    }
}

static void submit(connection *c, const client_frame *frame) {
    call *request = c->incoming;
    *id_of(request) = frame->id;
    request->method = method_find(frame->method);
    request->input.encoding = request->output_encoding = ENCODING_PROTOBUF;
    request->input.body = frame->request;
    c->session.may_bundle = true;
    request->is_observer = c->stream.is_observer;
    if (frame->unknown_field)
        fail_invalid(&request->error, "unknown field number %u in navd.v1.ClientFrame",
                     frame->unknown_field);
    if (!request->method) method_fail_unknown(frame->method, &request->error);
    access_check_token(request->service->settings, c->stream.token, request->method,
                       &request->error);
    connection_submit(c, frame->timeout_ms);
}

void frames_handle(connection *c) {
    client_frame frame;
    if (!read_frame(buffer_text(&c->incoming->received), &frame)) {
        fail_invalid(&c->incoming->error, "the frame is not a navd.v1.ClientFrame with an id");
        frames_refuse(c);
        return;
    }
    if (c->stream.token == TOKEN_NONE && frame.token.size)
        c->stream.token = access_compare_token(c->server->service->settings, frame.token);
    if (frame.cancel)
        cancel(c, frame.id);
    else
        submit(c, &frame);
}

// A client that has not shown the token gets no more room than for the head of an HTTP request.
bool frames_check_length(connection *c, uint64_t length) {
    const settings *limits = c->server->service->settings;
    failure *error = &c->incoming->error;
    if (length > limits->max_header && !access_check_token(limits, c->stream.token, NULL, error))
        return false;
    return length <= limits->max_body ||
           fail(error, CODE_RESOURCE_EXHAUSTED,
                "a frame of %zu bytes is over the limit of %zu (see --max-body)", (size_t)length,
                (size_t)limits->max_body);
}

uint64_t frames_guess_length(text start) {
    text rest = start, field_start = start;
    wire_field field = {0};
    for (int count = 0; count < MOST_FRAME_FIELDS && wire_read_field(&rest, &field); count++)
        field_start = rest;
    if (field.number != CLIENT_REQUEST || field.bytes.data) return 0;
    return start.size - field_start.size + field.bits + MOST_ENVELOPE_BYTES;
}

// A stream is meant to last, so once it has shown its token only TCP's keep-alive ends it.
bool frames_may_idle(const connection *c) {
    return access_is_granted(c->server->service->settings, c->stream.token);
}
