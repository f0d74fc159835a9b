// The socket that the coordinator listens on.
#pragma once

#include "common/base/error.h"
#include "common/base/text.h"

typedef struct {
    int socket;
    Text address; // If port 0 was asked for, the address has the one that the system chose.
    bool is_loopback;
} Listener;

// `address` is HOST:PORT or [IPV6]:PORT.
bool listener_open(Listener *listener, const char *address, Error *error);
void listener_close(Listener *listener);
