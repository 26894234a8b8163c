// The opening handshake of a WebSocket: RFC 6455, section 4.2.
#include <sha1.h>

#include "codec/base64.h"
#include "net/connection.h"

enum { ENCODED_KEY_SIZE = 24, KEY_SIZE = 16 };

static bool is_valid_key(text key) {
    char copy[ENCODED_KEY_SIZE];
    if (key.size != sizeof copy) return false;
    memcpy(copy, key.data, sizeof copy);
    return base64_read_in_place(copy, &key.size) && key.size == KEY_SIZE;
}

static bool check_handshake(call *request) {
    http_exchange *exchange = exchange_of(request);
    const http_handshake *handshake = &exchange->handshake;
    if (!handshake->is_offered || !handshake->has_known_version || exchange->is_http_1_0) {
        exchange->status = 426;
        return fail_invalid(&request->error, "/v1/stream takes only a WebSocket, of version 13");
    }
    if (!is_valid_key(handshake->key))
        return fail_invalid(&request->error, "Sec-WebSocket-Key: expected 16 bytes in base64");
    return !request->session->submitted ||
           fail_invalid(&request->error, "a WebSocket cannot open behind unanswered requests");
}

// The query is for proxies, apart from what a browser cannot put in a header.
static bool asks_to_observe(text query) {
    while (query.size)
        if (text_is(text_cut(&query, '&'), "observer=true")) return true;
    return false;
}

static void write_acceptance(buffer *out, text key) {
    static const uint8_t suffix[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    uint8_t digest[SHA1_DIGEST_LENGTH];
    SHA1_CTX hash;
    SHA1Init(&hash);
    SHA1Update(&hash, (const uint8_t *)key.data, key.size);
    SHA1Update(&hash, suffix, sizeof suffix - 1);
    SHA1Final(digest, &hash);
    buffer_append_string(out, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                              "Connection: Upgrade\r\nSec-WebSocket-Accept: ");
    base64_write(out, digest, sizeof digest);
    buffer_append_string(out, "\r\n\r\n");
}

bool http_upgrade(connection *c) {
    call *request = c->incoming;
    if (!check_handshake(request)) return false;
    write_acceptance(&c->output, exchange_of(request)->handshake.key);
    credential token = exchange_of(request)->token;
    bool is_observer = request->is_observer || asks_to_observe(request->input.query);
    connection_drop_request(c);
    connection_switch(c, &websocket_protocol);
    c->stream.token = token;
    c->stream.is_observer = is_observer;
    return true;
}
