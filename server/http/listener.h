// The socket that the coordinator listens on.
#pragma once

#include "common/base/error.h"
#include "common/base/text.h"

typedef struct {
    int socket;
    Text address; // with the port that the system chose, if it was asked for port 0
    bool is_loopback;
} Listener;

// `address` is HOST:PORT or [IPV6]:PORT.
bool listener_open(Listener *listener, const char *address, Error *error);
void listener_close(Listener *listener);
