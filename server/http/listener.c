// The socket that the coordinator listens on. It is bound here, not by libmicrohttpd, so that a
// failure can name its cause.
#include "server/http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "common/math/number.h"

static bool resolve(const char *address, struct addrinfo **found, Error *error) {
    const char *colon = strrchr(address, ':'), *end = colon ? colon + 1 : "";
    u128 port;
    if (!colon || colon == address || !number_read_decimal(&end, &port) || *end || port > 65535)
        return FAIL(error, ERROR_INPUT, "--listen '%s' is not HOST:PORT, as in 127.0.0.1:8423",
                    text_excerpt(address).text);
    int bracket = address[0] == '[' && colon[-1] == ']';
    Text host = text_of("%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host.text, colon + 1, &hints, found);
    return status == 0 ||
           FAIL(error, ERROR_INPUT, "cannot listen on %s: %s", address, gai_strerror(status));
}

static bool find_address(Listener *listener) {
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[64], port[8];
    if (getsockname(listener->socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    listener->address =
        strchr(host, ':') ? text_of("[%s]:%s", host, port) : text_of("%s:%s", host, port);
    listener->is_loopback = !strncmp(host, "127.", 4) || !strcmp(host, "::1");
    return true;
}

bool listener_open(Listener *listener, const char *address, Error *error) {
    struct addrinfo *found;
    if (!resolve(address, &found, error)) return false;
    const int yes = 1;
    listener->socket = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool ok = listener->socket >= 0 &&
              setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
              bind(listener->socket, found->ai_addr, found->ai_addrlen) == 0 &&
              listen(listener->socket, SOMAXCONN) == 0 && find_address(listener);
    if (!ok) {
        error_set(error, ERROR_SYSTEM, "cannot listen on %s: %s", address, strerror(errno));
        listener_close(listener);
    }
    freeaddrinfo(found);
    return ok;
}

void listener_close(Listener *listener) {
    if (listener->socket >= 0) close(listener->socket);
    listener->socket = -1;
}
