// Frames to calls and back. The envelopes of stream.proto are read and written by hand, so that
// the messages inside them are not copied, and a large one is not decoded on the loop.
#include "codec/codec.h"
#include "codec/wire.h"
#include "net/connection.h"

enum { LENGTH_SIZE = sizeof(uint32_t), MOST_FRAME_FIELDS = 32 };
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
    buffer *out = &c->output;
    size_t start = out->size;
    buffer_append(out, &(uint32_t){0}, LENGTH_SIZE);
    wire_write_field(out, SERVER_ID, PROTOBUF_C_WIRE_TYPE_VARINT, id);
    wire_write_field(out, kind, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, payload->size);
    uint32_t length = (uint32_t)(out->size - start - LENGTH_SIZE + payload->size);
    if (!out->failed) memcpy(out->data + start, &length, LENGTH_SIZE);
    connection_send(c, payload);
}

static void answer(connection *c, call *finished) {
    if (finished->output.size > INT32_MAX)
        fail(&finished->error, CODE_RESOURCE_EXHAUSTED, "the reply is larger than 2 GiB");
    if (finished->error.code) call_encode_error(finished, ENCODING_PROTOBUF);
    send_frame(c, *id_of(finished), finished->error.code ? SERVER_ERROR : SERVER_REPLY,
               &finished->output);
    call_destroy(finished);
}

static void push(connection *c, call *open, const message *event) {
    encode_protobuf(&open->output, event);
    send_frame(c, *id_of(open), SERVER_EVENT, &open->output);
    buffer_clear(&open->output);
}

// Answers the failure of the incoming call with id 0, and ends the connection.
static void refuse(connection *c) {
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

static void drop_incoming(connection *c) {
    call_destroy(c->incoming);
    c->incoming = NULL;
}

static void cancel(connection *c, uint32_t id) {
    drop_incoming(c);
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
    if (frame->unknown_field)
        fail_invalid(&request->error, "unknown field number %u in navd.v1.ClientFrame",
                     frame->unknown_field);
    if (!request->method) method_fail_unknown(frame->method, &request->error);
    access_check_token(request->service->settings, c->stream.token, request->method,
                       &request->error);
    connection_submit(c, frame->timeout_ms);
}

static void handle_frame(connection *c) {
    client_frame frame;
    if (!read_frame(buffer_text(&c->incoming->received), &frame)) {
        fail_invalid(&c->incoming->error, "the frame is not a navd.v1.ClientFrame with an id");
        refuse(c);
        return;
    }
    if (c->stream.token == TOKEN_NONE && frame.token.size)
        c->stream.token = access_compare_token(c->server->service->settings, frame.token);
    if (frame.cancel)
        cancel(c, frame.id);
    else
        submit(c, &frame);
}

static size_t receive_preamble(connection *c, char byte) {
    if (byte != STREAM_PREAMBLE[c->stream.preamble_seen++]) {
        fail_invalid(&c->incoming->error, "the stream must start with \\0navd/1\\n");
        refuse(c);
    } else if (c->stream.preamble_seen == STREAM_PREAMBLE_SIZE) {
        drop_incoming(c);
    }
    return 1;
}

// A client that has not shown the token gets no more room than for the head of an HTTP request.
static bool check_length(connection *c) {
    const settings *limits = c->server->service->settings;
    const stream_state *s = &c->stream;
    failure *error = &c->incoming->error;
    if (s->length > limits->max_header && !access_check_token(limits, s->token, NULL, error))
        return false;
    return s->length <= limits->max_body ||
           fail(error, CODE_RESOURCE_EXHAUSTED,
                "a frame of %u bytes is over the limit of %zu (see --max-body)", s->length,
                (size_t)limits->max_body);
}

static size_t receive_frame(connection *c, text input) {
    stream_state *s = &c->stream;
    size_t taken = 0;
    for (; s->length_seen < LENGTH_SIZE && taken < input.size; s->length_seen++)
        s->length |= (uint32_t)(uint8_t)input.data[taken++] << 8 * s->length_seen;
    if (s->length_seen < LENGTH_SIZE) return taken;

    buffer *frame = &c->incoming->received;
    size_t wanted = s->length - frame->size, available = input.size - taken;
    size_t size = wanted < available ? wanted : available;
    if (check_length(c)) connection_gather(c, (text){input.data + taken, size}, s->length);

    if (c->incoming->error.code || frame->failed) {
        refuse(c);
    } else if (size == wanted) {
        s->length_seen = s->length = 0;
        handle_frame(c);
    }
    return taken + size;
}

static size_t receive(connection *c, text input) {
    if (!connection_begin_request(c, sizeof(uint32_t))) return 0;
    if (c->stream.preamble_seen < STREAM_PREAMBLE_SIZE) return receive_preamble(c, input.data[0]);
    return receive_frame(c, input);
}

static void open_stream(connection *c) {
    c->stream = (stream_state){0};
    buffer_append(&c->output, STREAM_PREAMBLE, STREAM_PREAMBLE_SIZE);
}

const protocol stream_protocol = {open_stream, receive, answer, push, refuse};
