// Tells systemd, or any supervisor that speaks its notification protocol, when the coordinator is
// ready, that it is still alive, and when it stops.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "common/base/error.h"

typedef struct {
    int socket; // This is -1 if nothing supervises the process.
    struct sockaddr_un address;
    socklen_t address_size;
    double feed_seconds; // The watchdog is fed this often. It is 0 if there is no watchdog.
    double feed_at;
} Supervisor;

// Reads $NOTIFY_SOCKET, $WATCHDOG_USEC and $WATCHDOG_PID. The caller closes the supervisor whatever
// happens.
bool supervisor_open(Supervisor *supervisor, Error *error);
void supervisor_close(Supervisor *supervisor);

// Sends `state`, which is a line such as "READY=1".
void supervisor_tell(const Supervisor *supervisor, const char *state);

// Feeds the watchdog if that is due. Call it a few times a second, for as long as all is well.
void supervisor_feed(Supervisor *supervisor);
