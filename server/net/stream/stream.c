// The stream on a bare socket: a preamble, then each frame after its length.
#include "net/connection.h"
#include "net/stream/frames.h"

enum { LENGTH_SIZE = sizeof(uint32_t) };

static void send_frame(connection *c, text envelope, buffer *payload) {
    uint32_t length = (uint32_t)(envelope.size + payload->size);
    buffer_append(&c->output, &length, LENGTH_SIZE);
    buffer_append(&c->output, envelope.data, envelope.size);
    connection_send(c, payload);
}

static size_t receive_preamble(connection *c, char byte) {
    if (byte != STREAM_PREAMBLE[c->stream.preamble_seen++]) {
        fail_invalid(&c->incoming->error, "the stream must start with \\0navd/1\\n");
        frames_refuse(c);
    } else if (c->stream.preamble_seen == STREAM_PREAMBLE_SIZE) {
        connection_drop_request(c);
    }
    return 1;
}

static size_t receive_frame(connection *c, text input) {
    stream_state *s = &c->stream;
    size_t taken = 0;
    if (!s->length_seen && input.size >= LENGTH_SIZE)
        memcpy(&s->length, input.data, s->length_seen = taken = LENGTH_SIZE);
    for (; s->length_seen < LENGTH_SIZE && taken < input.size; s->length_seen++)
        s->length |= (uint32_t)(uint8_t)input.data[taken++] << 8 * s->length_seen;
    if (s->length_seen < LENGTH_SIZE) return taken;

    buffer *frame = &c->incoming->received;
    size_t wanted = s->length - frame->size, available = input.size - taken;
    size_t size = wanted < available ? wanted : available;
    if (frames_check_length(c, s->length))
        connection_gather(c->incoming, (text){input.data + taken, size}, s->length);

    if (c->incoming->error.code || frame->failed) {
        frames_refuse(c);
    } else if (size == wanted) {
        s->length_seen = s->length = 0;
        frames_handle(c);
    }
    return taken + size;
}

static size_t receive(connection *c, text input) {
    if (!frames_begin(c)) return 0;
    if (c->stream.preamble_seen < STREAM_PREAMBLE_SIZE) return receive_preamble(c, input.data[0]);
    return receive_frame(c, input);
}

static void open_stream(connection *c) {
    c->stream = (stream_state){.send = send_frame};
    buffer_append(&c->output, STREAM_PREAMBLE, STREAM_PREAMBLE_SIZE);
}

static bool may_idle(const connection *c) {
    return c->stream.preamble_seen == STREAM_PREAMBLE_SIZE && frames_may_idle(c);
}

const protocol stream_protocol = {
    .open = open_stream,
    .receive = receive,
    .answer = frames_answer,
    .push = frames_push,
    .give_up = frames_refuse,
    .may_idle = may_idle,
};
