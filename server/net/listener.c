#include "net/listener.h"

#include <errno.h>
#include <libgen.h>
#include <netdb.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "net/access.h"

enum { BACKLOG = 4096 };

static bool check_status(int status, failure *error) {
    return !status || fail(error, CODE_UNAVAILABLE, "%s", uv_strerror(status));
}

// A daemon that was killed leaves its socket behind. Anything else at that path is not ours.
static void remove_dead_socket(const struct sockaddr_un *address) {
    struct stat info;
    if (lstat(address->sun_path, &info) != 0 || !S_ISSOCK(info.st_mode)) return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0) return;
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        unlink(address->sun_path);
    close(probe);
}

// libuv would report a missing one as "permission denied".
static bool check_folder(struct sockaddr_un address, failure *error) {
    const char *folder = dirname(address.sun_path);
    return access(folder, F_OK) == 0 || fail_invalid(error, "%s: %s", folder, strerror(errno));
}

static bool bind_unix(listener *l, uv_loop_t *loop, text path, failure *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    // libuv would cut a longer path short without a word.
    if (!path.size || path.size >= sizeof address.sun_path)
        return fail_invalid(error, "a socket's path has 1 to %zu bytes",
                            sizeof address.sun_path - 1);
    memcpy(address.sun_path, path.data, path.size);
    remove_dead_socket(&address);
    snprintf(l->url, sizeof l->url, "unix:%s", address.sun_path);
    return check_folder(address, error) &&
           check_status(uv_pipe_init(loop, &l->socket.pipe, 0), error) &&
           check_status(uv_pipe_bind(&l->socket.pipe, address.sun_path), error);
}

static struct addrinfo *resolve(text address, failure *error) {
    char copy[300];
    snprintf(copy, sizeof copy, "%.*s", (int)address.size, address.data);
    char *host = copy, *colon = strrchr(copy, ':');
    uint64_t port;
    if (!colon || colon == copy || strchr(copy, '/') ||
        !text_to_unsigned(text_of(colon + 1), &port) || port > 65535) {
        fail_invalid(error, "expected HOST:PORT with a port up to 65535, or unix:PATH");
        return NULL;
    }
    *colon = '\0';
    if (*host == '[' && colon[-1] == ']') host++, colon[-1] = '\0';
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int status = getaddrinfo(host, colon + 1, &hints, &found);
    if (status) fail_invalid(error, "%s", gai_strerror(status));
    return status ? NULL : found;
}

static bool bind_tcp(listener *l, uv_loop_t *loop, text address, failure *error) {
    struct addrinfo *found = resolve(address, error), *chosen = found;
    if (!found) return false;
    while (chosen && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
    const struct sockaddr *place = (chosen ? chosen : found)->ai_addr;
    bool ok = access_check_address(l->server->service->settings, place, error) &&
              check_status(uv_tcp_init(loop, &l->socket.tcp), error) &&
              check_status(uv_tcp_bind(&l->socket.tcp, place, 0), error);
    freeaddrinfo(found);
    return ok;
}

static bool name_tcp(listener *l, failure *error) {
    struct sockaddr_storage address;
    int size = sizeof address;
    char host[64], port[8];
    if (!check_status(uv_tcp_getsockname(&l->socket.tcp, (struct sockaddr *)&address, &size),
                      error))
        return false;
    int status = getnameinfo((struct sockaddr *)&address, (socklen_t)size, host, sizeof host, port,
                             sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    if (status) return fail_invalid(error, "%s", gai_strerror(status));
    snprintf(l->url, sizeof l->url,
             address.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
    return true;
}

bool listener_open(listener *l, uv_loop_t *loop, text address, uv_connection_cb on_client,
                   failure *error) {
    text path = address;
    bool is_unix = text_skip(&path, "unix:");
    // libuv reports a busy port from uv_listen, not from the bind.
    bool ok = (is_unix ? bind_unix(l, loop, path, error) : bind_tcp(l, loop, address, error)) &&
              check_status(uv_listen(&l->socket.stream, BACKLOG, on_client), error) &&
              (is_unix || name_tcp(l, error));
    return ok || failure_prefix(error, "cannot listen on %.*s: ", TEXT_QUOTE(address));
}

void listener_close(listener *l) {
    l->has_waiting_client = false;
    if (l->socket.handle.type != UV_UNKNOWN_HANDLE) uv_close(&l->socket.handle, NULL);
}
