// Telling systemd, or whatever else speaks its notification protocol, how the process stands.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "common/base/error.h"

typedef struct {
    int socket; // -1 if nothing supervises this process
    struct sockaddr_un address;
    socklen_t address_size;
    double feed_seconds; // between two feedings of the watchdog, or 0 if there is none
    double feed_at;
} Supervisor;

// Reads $NOTIFY_SOCKET, $WATCHDOG_USEC and $WATCHDOG_PID. Close it whatever happens.
bool supervisor_open(Supervisor *supervisor, Error *error);
void supervisor_close(Supervisor *supervisor);

// `state` is a line such as "READY=1".
void supervisor_tell(const Supervisor *supervisor, const char *state);

// Feeds the watchdog if that is due. Call it a few times a second, for as long as all is well.
void supervisor_feed(Supervisor *supervisor);
