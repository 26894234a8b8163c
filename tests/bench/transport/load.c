// Puts the same load on Redis or on one of navd's transports, and prints the replies a second.
//
//     navd-load PROTOCOL PORT CONNECTIONS DEPTH SECONDS < requests
//
// Each request on standard input has its length before it, as a uint32. A connection sends DEPTH
// of them in one write, and the next DEPTH once all are answered. Every reply is checked.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "protocols.h"

enum { MOST_REQUESTS = 4096, MOST_CONNECTIONS = 64, PATIENCE_MS = 5000 };

typedef struct {
    int socket;
    size_t next, awaited, size;
    uint32_t sent_count;
    unsigned char input[1 << 16];
} connection;

static char requests[1 << 20];
static size_t starts[MOST_REQUESTS + 1], request_count, depth;
static const protocol *spoken;

void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "navd-load: expected %s\n", what);
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void read_requests(void) {
    for (uint32_t size; fread(&size, sizeof size, 1, stdin) == 1; request_count++) {
        size_t start = starts[request_count];
        require(request_count < MOST_REQUESTS && start + size <= sizeof requests &&
                    fread(requests + start, size, 1, stdin) == 1,
                "fewer requests, each whole");
        starts[request_count + 1] = start + size;
    }
}

static void send_requests(connection *c) {
    if (c->next + depth > request_count) c->next = 0;
    size_t size = starts[c->next + depth] - starts[c->next];
    const char *bytes = requests + starts[c->next];
    if (spoken->wrap) {
        static char wrapped[sizeof requests + MOST_REQUESTS * MOST_WRAPPING];
        size = 0;
        for (size_t i = c->next; i < c->next + depth; i++)
            size += spoken->wrap(wrapped + size, c->sent_count++, requests + starts[i],
                                 starts[i + 1] - starts[i]);
        bytes = wrapped;
    }
    require(write(c->socket, bytes, size) == (ssize_t)size, "a whole write");
    c->next += depth;
    c->awaited = depth;
}

static size_t receive_replies(connection *c) {
    ssize_t got = read(c->socket, c->input + c->size, sizeof c->input - c->size);
    require(got > 0, "an open connection");
    c->size += (size_t)got;
    size_t used = 0, count = 0, size;
    while ((size = spoken->take(c->input + used, c->size - used, &count))) used += size;
    memmove(c->input, c->input + used, c->size -= used);
    if (!(c->awaited -= count)) send_requests(c);
    return count;
}

static void open_connection(connection *c, uint16_t port, int poller) {
    struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    c->socket = socket(AF_INET, SOCK_STREAM, 0);
    require(connect(c->socket, (struct sockaddr *)&to, sizeof to) == 0, "a server");
    setsockopt(c->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (spoken->open) spoken->open(c->socket);
    epoll_ctl(poller, EPOLL_CTL_ADD, c->socket, &(struct epoll_event){EPOLLIN, {.ptr = c}});
}

int main(int argc, char **argv) {
    static connection connections[MOST_CONNECTIONS];
    require(argc == 6, "PROTOCOL PORT CONNECTIONS DEPTH SECONDS");
    spoken = protocol_named(argv[1]);
    size_t count = strtoul(argv[3], NULL, 10), answered = 0;
    depth = strtoul(argv[4], NULL, 10);
    read_requests();
    require(count <= MOST_CONNECTIONS && depth && depth <= request_count, "a lighter load");
    int poller = epoll_create1(0);
    for (size_t i = 0; i < count; i++)
        open_connection(&connections[i], (uint16_t)strtoul(argv[2], NULL, 10), poller);

    double start = now(), end = start + strtod(argv[5], NULL);
    for (size_t i = 0; i < count; i++) send_requests(&connections[i]);
    while (now() < end) {
        struct epoll_event events[MOST_CONNECTIONS];
        int ready = epoll_wait(poller, events, MOST_CONNECTIONS, PATIENCE_MS);
        require(ready > 0, "a reply");
        for (int i = 0; i < ready; i++) answered += receive_replies(events[i].data.ptr);
    }
    printf("%.1f\n", (double)answered / (now() - start));
    return 0;
}
