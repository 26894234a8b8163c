// RFC 6455 after the handshake. wslay reads and writes the frames. Messages are put together here,
// so that they are held to the daemon's limits as they arrive and are stored only once.
#include "net/connection.h"
#include "net/stream/frames.h"

enum { SHORTEST_CLIENT_FRAME = 6, CLOSE_CODE_SIZE = 2, LARGEST_UNGUESSED = 1 << 20 };

typedef struct wslay_frame_iocb frame_piece;

static websocket_state *state_of(connection *c) {
    return &c->stream.websocket;
}

// Sending

static ssize_t on_send(const uint8_t *data, size_t size, int flags, void *owner) {
    (void)flags;
    connection *c = owner;
    buffer *payload = state_of(c)->payload;
    if (payload && data == (const uint8_t *)payload->data)
        connection_send(c, payload);
    else
        buffer_append(&c->output, data, size);
    return (ssize_t)size;
}

static void send_piece(connection *c, uint8_t opcode, size_t total, text piece) {
    frame_piece frame = {.fin = 1,
                         .opcode = opcode,
                         .payload_length = total,
                         .data = (const uint8_t *)piece.data,
                         .data_length = piece.size};
    wslay_frame_send(state_of(c)->codec, &frame);
}

static void send_message(connection *c, text envelope, buffer *payload) {
    size_t total = envelope.size + payload->size;
    if (payload->failed) connection_close(c);
    send_piece(c, WSLAY_BINARY_FRAME, total, envelope);
    state_of(c)->payload = payload;
    if (payload->size) send_piece(c, WSLAY_BINARY_FRAME, total, buffer_text(payload));
    state_of(c)->payload = NULL;
}

// Nothing may follow a close frame, so it waits for the last answer.
static void send_close(connection *c) {
    websocket_state *w = state_of(c);
    if (w->has_sent_close || !w->codec || !list_is_empty(&c->session.calls)) return;
    w->has_sent_close = true;
    uint16_t reason = w->close_code;
    if (!reason)
        reason = c->server->is_stopping ? WSLAY_CODE_GOING_AWAY : WSLAY_CODE_POLICY_VIOLATION;
    char bytes[CLOSE_CODE_SIZE] = {(char)(reason >> 8), (char)reason};
    send_piece(c, WSLAY_CONNECTION_CLOSE, sizeof bytes, (text){bytes, sizeof bytes});
}

// Receiving

// wslay reads ahead. It never gets the whole of a later frame, which would then wait inside it,
// out of reach of back-pressure.
static ssize_t on_receive(uint8_t *room, size_t size, int flags, void *owner) {
    (void)flags;
    websocket_state *w = state_of(owner);
    uint64_t most =
        w->payload_left > SHORTEST_CLIENT_FRAME ? w->payload_left : SHORTEST_CLIENT_FRAME;
    if (size > most) size = (size_t)most;
    if (size > w->input.size) size = w->input.size;
    memcpy(room, w->input.data, size);
    w->input = (text){w->input.data + size, w->input.size - size};
    return (ssize_t)size;
}

static void refuse(connection *c, uint16_t close_code, const char *why) {
    state_of(c)->close_code = close_code;
    if (!frames_begin(c)) return;
    fail_invalid(&c->incoming->error, "malformed WebSocket: %s", why);
    frames_refuse(c);
}

static const char *find_violation(const websocket_state *w, const frame_piece *frame) {
    if (!frame->mask) return "a client's frames must be masked";
    if (frame->rsv) return "no extension was agreed";
    switch (frame->opcode) {
    case WSLAY_CONTINUATION_FRAME: return w->is_in_message ? NULL : "nothing to continue";
    case WSLAY_TEXT_FRAME:
    case WSLAY_BINARY_FRAME: return w->is_in_message ? "the last message is unfinished" : NULL;
    case WSLAY_CONNECTION_CLOSE: return frame->payload_length == 1 ? "half a close code" : NULL;
    case WSLAY_PING:
    case WSLAY_PONG: return NULL;
    default: return "unknown opcode";
    }
}

// Returns false if it has refused the frame.
static bool begin_frame(connection *c, const frame_piece *frame) {
    websocket_state *w = state_of(c);
    const char *violation = find_violation(w, frame);
    w->payload_left = frame->payload_length;
    if (violation) {
        refuse(c, WSLAY_CODE_PROTOCOL_ERROR, violation);
    } else if (frame->opcode == WSLAY_TEXT_FRAME) {
        refuse(c, WSLAY_CODE_UNSUPPORTED_DATA, "messages must be binary, not text");
    } else if (!wslay_is_ctrl_frame(frame->opcode) && frames_begin(c)) {
        w->is_in_message = !frame->fin;
        w->message_size = c->incoming->received.size + frame->payload_length;
        if (frames_check_length(c, w->message_size)) return true;
        if (c->incoming->error.code == CODE_RESOURCE_EXHAUSTED)
            w->close_code = WSLAY_CODE_MESSAGE_TOO_BIG;
        frames_refuse(c);
    }
    return !c->is_ending;
}

// A message in fragments does not declare its size, and growing a large one copies it.
static size_t expected_size(connection *c) {
    const websocket_state *w = state_of(c);
    uint64_t guess = 0, most = c->server->service->settings->max_body;
    if (w->is_in_message && c->incoming->received.size >= LARGEST_UNGUESSED)
        guess = frames_guess_length(buffer_text(&c->incoming->received));
    return (size_t)(guess > w->message_size && guess <= most ? guess : w->message_size);
}

static void receive_data(connection *c, text piece) {
    const websocket_state *w = state_of(c);
    if (piece.size) connection_gather(c->incoming, piece, expected_size(c));
    if (c->incoming->received.failed)
        frames_refuse(c);
    else if (!w->payload_left && !w->is_in_message)
        frames_handle(c);
}

static void receive_control(connection *c, uint8_t opcode, text piece) {
    buffer_append(&c->scratch, piece.data, piece.size);
    if (state_of(c)->payload_left) return;
    if (opcode == WSLAY_PING) send_piece(c, WSLAY_PONG, c->scratch.size, buffer_text(&c->scratch));
    buffer_clear(&c->scratch);
    if (opcode != WSLAY_CONNECTION_CLOSE) return;
    state_of(c)->close_code = WSLAY_CODE_NORMAL_CLOSURE;
    connection_hang_up(c);
}

static void receive_piece(connection *c, const frame_piece *frame) {
    websocket_state *w = state_of(c);
    if (!w->payload_left && !begin_frame(c, frame)) return;
    w->payload_left -= frame->data_length;
    text piece = {(const char *)frame->data, frame->data_length};
    if (wslay_is_ctrl_frame(frame->opcode))
        receive_control(c, frame->opcode, piece);
    else
        receive_data(c, piece);
}

static size_t receive(connection *c, text input) {
    websocket_state *w = state_of(c);
    frame_piece frame;
    w->input = input;
    ssize_t status = wslay_frame_recv(w->codec, &frame);
    if (status >= 0)
        receive_piece(c, &frame);
    else if (status != WSLAY_ERR_WANT_READ)
        refuse(c, WSLAY_CODE_PROTOCOL_ERROR,
               "a frame has a bad length, or is a split control frame");
    return input.size - w->input.size;
}

static void open_websocket(connection *c) {
    static const struct wslay_frame_callbacks callbacks = {on_send, on_receive, NULL};
    c->stream = (stream_state){.send = send_message};
    if (wslay_frame_context_init(&state_of(c)->codec, &callbacks, c) != 0) connection_close(c);
}

static void destroy(connection *c) {
    wslay_frame_context_free(state_of(c)->codec);
}

const protocol websocket_protocol = {
    .open = open_websocket,
    .receive = receive,
    .answer = frames_answer,
    .push = frames_push,
    .give_up = frames_refuse,
    .may_idle = frames_may_idle,
    .end = send_close,
    .destroy = destroy,
};
