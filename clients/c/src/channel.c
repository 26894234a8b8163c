#include "channel.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10 };

int64_t navd_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool navd_fail(navd_error *error, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    snprintf(error->code, sizeof error->code, "%s", code);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool navd_fail_memory(navd_error *error) {
    return navd_fail(error, "resource_exhausted", "the client is out of memory");
}

uint8_t *navd_queue_reserve(byte_queue *queue, size_t size) {
    size_t waiting = queue->end - queue->start;
    if (queue->start && queue->start >= waiting) {
        memcpy(queue->data, queue->data + queue->start, waiting);
        queue->start = 0;
        queue->end = waiting;
    }
    if (size > queue->capacity - queue->end) {
        uint8_t *larger = realloc(queue->data, 2 * queue->end + size);
        if (!larger) return NULL;
        queue->data = larger;
        queue->capacity = 2 * queue->end + size;
    }
    return queue->data + queue->end;
}

// Returns 0 or an errno.
static int connect_to(channel *c, const struct sockaddr *to, socklen_t size, int wait_ms) {
    int fd = socket(to->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), status;
    if (fd < 0) return errno;
    struct timeval limit = {wait_ms / 1000, wait_ms % 1000 * 1000};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (to->sa_family != AF_UNIX) setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    do status = connect(fd, to, size) == 0 ? 0 : errno;
    while (status == EINTR);
    if (status)
        close(fd);
    else
        c->socket = fd;
    return status == EINPROGRESS || status == EALREADY ? ETIMEDOUT : status;
}

static int connect_path(channel *c, const char *path, int wait_ms) {
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof to.sun_path) return ENAMETOOLONG;
    memcpy(to.sun_path, path, strlen(path) + 1);
    return connect_to(c, (struct sockaddr *)&to, sizeof to, wait_ms);
}

static bool resolve(const char *address, struct addrinfo **found, navd_error *error) {
    const char *name = address + (strncmp(address, "http://", 7) == 0 ? 7 : 0);
    const char *colon = strrchr(name, ':');
    char host[NI_MAXHOST], *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *end || colon == name)
        return navd_fail(error, "invalid_argument",
                         "the address \"%s\" is not HOST:PORT or unix:PATH", address);
    int brackets = *name == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - name) - 2 * brackets, name + brackets);
    int status =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);
    return !status ||
           navd_fail(error, "unavailable", "cannot find %s: %s", host, gai_strerror(status));
}

bool navd_channel_open(channel *c, const char *address, int wait_ms, navd_error *error) {
    int status = EADDRNOTAVAIL;
    if (strncmp(address, "unix:", 5) == 0) {
        status = connect_path(c, address + 5, wait_ms);
    } else {
        struct addrinfo *found = NULL;
        if (!resolve(address, &found, error)) return false;
        for (const struct addrinfo *at = found; at && status; at = at->ai_next)
            status = connect_to(c, at->ai_addr, at->ai_addrlen, wait_ms);
        freeaddrinfo(found);
    }
    return !status || navd_fail(error, "unavailable", "cannot connect to navd at %s: %s", address,
                                strerror(status));
}

void navd_channel_close(channel *c) {
    if (c->socket >= 0) close(c->socket);
    free(c->input.data);
    free(c->output.data);
    *c = (channel){.socket = -1};
}

static bool is_transient(int status) {
    return status == EAGAIN || status == EINTR;
}

static bool fail_lost(navd_error *error, const char *why) {
    return navd_fail(error, "unavailable", "lost the connection to navd: %s", why);
}

void navd_channel_expect(channel *c) {
    c->last_activity_ms = navd_now_ms();
    c->next_write_counts = true;
}

bool navd_channel_write(channel *c, navd_error *error) {
    byte_queue *out = &c->output;
    if (out->start == out->end) return true;
    ssize_t sent =
        send(c->socket, out->data + out->start, out->end - out->start, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) {
        out->start += (size_t)sent;
        if (c->next_write_counts) c->last_activity_ms = navd_now_ms();
    }
    c->next_write_counts = out->start < out->end;
    // A daemon that has hung up may have said why, which the next read finds.
    if (sent < 0 && (errno == EPIPE || errno == ECONNRESET)) out->start = out->end;
    return sent >= 0 || out->start == out->end || is_transient(errno) ||
           fail_lost(error, strerror(errno));
}

static bool read_input(channel *c, navd_error *error) {
    uint8_t *space = navd_queue_reserve(&c->input, READ_SIZE);
    if (!space) return navd_fail_memory(error);
    ssize_t size = recv(c->socket, space, c->input.capacity - c->input.end, MSG_DONTWAIT);
    if (size == 0) return fail_lost(error, "it was closed");
    if (size < 0) return is_transient(errno) || fail_lost(error, strerror(errno));
    c->input.end += (size_t)size;
    c->last_activity_ms = navd_now_ms();
    return true;
}

channel_result navd_channel_read(channel *c, int wait_ms, navd_error *error) {
    struct pollfd watched = {c->socket, c->output.start < c->output.end ? POLLIN | POLLOUT : POLLIN,
                             0};
    if (poll(&watched, 1, wait_ms) <= 0) return CHANNEL_QUIET;
    return watched.revents == POLLOUT || read_input(c, error) ? CHANNEL_ACTIVE : CHANNEL_LOST;
}
