#include "protocols.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEND(socket, literal)                                                                      \
    require(write(socket, literal, sizeof(literal) - 1) == sizeof(literal) - 1, "a whole write")

static size_t take_redis(const unsigned char *at, size_t size, size_t *count) {
    const unsigned char *line_end = memchr(at, '\n', size);
    if (!line_end) return 0;
    require(at[0] == '$' && at[1] != '-', "a value");
    size_t whole = (size_t)(line_end - at) + 3 + strtoul((const char *)at + 1, NULL, 10);
    *count += whole <= size;
    return whole <= size ? whole : 0;
}

static size_t take_rest(const unsigned char *at, size_t size, size_t *count) {
    static const char field[] = "Content-Length: ", found[] = "{\"status\":\"FOUND\"";
    const unsigned char *head_end = memmem(at, size, "\r\n\r\n", 4);
    if (!head_end) return 0;
    const char *length = memmem(at, size, field, strlen(field));
    require(length, "a Content-Length");
    size_t whole = (size_t)(head_end - at) + 4 + strtoul(length + strlen(field), NULL, 10);
    if (whole > size) return 0;
    require(memcmp(head_end + 4, found, strlen(found)) == 0, "a found path");
    ++*count;
    return whole;
}

// The stream and WebSocket

static const unsigned char *after_varint(const unsigned char *at) {
    while (*at & 0x80) at++;
    return at + 1;
}

static void check_reply(const unsigned char *reply) {
    require(memcmp(reply, "\x08\x01", 2) == 0, "a found path or an accepted edit");
}

static size_t take_frame(const unsigned char *at, size_t size, size_t start, size_t length,
                         size_t *count) {
    if (size < start + length) return 0;
    const unsigned char *kind = after_varint(at + start + 1);
    require(*kind == 0x12, "a reply");
    check_reply(after_varint(kind + 1));
    ++*count;
    return start + length;
}

static size_t take_stream(const unsigned char *at, size_t size, size_t *count) {
    uint32_t length;
    if (size < sizeof length) return 0;
    memcpy(&length, at, sizeof length);
    return take_frame(at, size, sizeof length, length, count);
}

static size_t take_websocket(const unsigned char *at, size_t size, size_t *count) {
    if (size < 4) return 0;
    require(at[0] == 0x82 && at[1] <= 126, "a short binary message");
    if (at[1] < 126) return take_frame(at, size, 2, at[1], count);
    return take_frame(at, size, 4, (size_t)at[2] << 8 | at[3], count);
}

static void open_stream(int socket) {
    char echo[8];
    SEND(socket, "\0navd/1\n");
    require(recv(socket, echo, sizeof echo, MSG_WAITALL) == sizeof echo, "a preamble");
}

static void open_websocket(int socket) {
    char head[512];
    SEND(socket,
         "GET /v1/stream HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
         "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    ssize_t size = read(socket, head, sizeof head);
    require(size > 12 && memcmp(head, "HTTP/1.1 101", 12) == 0 &&
                memcmp(head + size - 4, "\r\n\r\n", 4) == 0,
            "a whole handshake");
}

// gRPC. Every call is a FindPath.

enum { FRAME_HEAD = 9, MESSAGE_PREFIX = 5 };
enum { DATA = 0, HEADERS = 1, RESET = 3, GOAWAY = 7, END_STREAM = 1, END_HEADERS = 4 };

// The preface, empty settings, and a window that lasts the run.
static void open_grpc(int socket) {
    SEND(socket, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
                 "\0\0\0\4\0\0\0\0\0"
                 "\0\0\4\10\0\0\0\0\0\x7f\0\0\0");
}

static char *write_frame_head(char *out, size_t size, uint8_t type, uint8_t flags, uint32_t id) {
    uint32_t size_and_type = htonl((uint32_t)size << 8 | type);
    out = mempcpy(mempcpy(out, &size_and_type, 4), &flags, 1);
    return mempcpy(out, &(uint32_t){htonl(id)}, 4);
}

// As a stock client does, it adds its headers to HPACK's table once, and then refers to them.
static size_t wrap_grpc(char *out, uint32_t number, const char *request, size_t size) {
    static const char first[] = "\x83\x86\104\25/navd.v1.Nav/FindPath\101\11localhost"
                                "\137\20application/grpc\100\2te\10trailers";
    static const char later[] = "\x83\x86\xc1\xc0\xbf\xbe";
    const char *block = number ? later : first;
    uint32_t id = 2 * number + 1;
    char *at = write_frame_head(out, strlen(block), HEADERS, END_HEADERS, id);
    at = mempcpy(at, block, strlen(block));
    at = write_frame_head(at, MESSAGE_PREFIX + size, DATA, END_STREAM, id);
    *at++ = 0;
    at = mempcpy(at, &(uint32_t){htonl((uint32_t)size)}, 4);
    return (size_t)((char *)mempcpy(at, request, size) - out);
}

// A failure has no message, and so shows as trailers that come too soon.
static size_t take_grpc(const unsigned char *at, size_t size, size_t *count) {
    static size_t messages, trailers;
    if (size < FRAME_HEAD) return 0;
    size_t whole = FRAME_HEAD + ((size_t)at[0] << 16 | (size_t)at[1] << 8 | at[2]);
    if (size < whole) return 0;
    require(at[3] != RESET && at[3] != GOAWAY, "no reset");
    if (at[3] == DATA) check_reply(at + FRAME_HEAD + MESSAGE_PREFIX);
    bool is_end = at[3] == HEADERS && at[4] & END_STREAM;
    messages += at[3] == DATA;
    trailers += is_end;
    require(trailers <= messages, "a message in each response");
    *count += is_end;
    return whole;
}

const protocol *protocol_named(const char *name) {
    static const protocol all[] = {
        {"redis", take_redis, NULL, NULL},
        {"rest", take_rest, NULL, NULL},
        {"stream", take_stream, open_stream, NULL},
        {"websocket", take_websocket, open_websocket, NULL},
        {"grpc", take_grpc, open_grpc, wrap_grpc},
    };
    size_t i = 0;
    while (strcmp(all[i].name, name) != 0)
        require(++i < sizeof all / sizeof *all, "a known protocol");
    return &all[i];
}
