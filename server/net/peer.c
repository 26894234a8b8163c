#include "net/peer.h"

#include <netdb.h>

static void name_process(uv_os_fd_t descriptor, char *name) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
        snprintf(name, PEER_NAME_SIZE, "pid %d", peer.pid);
}

static void name_address(uv_os_fd_t descriptor, char *name) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[INET6_ADDRSTRLEN + UV_IF_NAMESIZE], port[sizeof "65535"];
    if (getpeername(descriptor, (struct sockaddr *)&address, &size) == 0 &&
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0)
        snprintf(name, PEER_NAME_SIZE, address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
                 port);
}

void name_peer(const uv_handle_t *socket, char name[PEER_NAME_SIZE]) {
    *name = '\0';
    uv_os_fd_t descriptor;
    if (uv_fileno(socket, &descriptor) != 0) return;
    (socket->type == UV_TCP ? name_address : name_process)(descriptor, name);
}
