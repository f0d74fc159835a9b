// Speaks systemd's notification protocol, which sends one datagram for each change of state.
// sd_notify(3) describes it.
#include "cli/support/supervisor.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/base/arguments.h"
#include "common/base/clock.h"
#include "common/math/number.h"

// systemd advises two feedings in each period. More cost nothing, and survive a lost one.
enum { FEEDINGS_IN_A_PERIOD = 4 };

static u128 number_in(const char *variable) {
    const char *text = environment_value(variable);
    u128 value;
    return text && number_read_decimal(&text, &value) && !*text ? value : 0;
}

bool supervisor_open(Supervisor *supervisor, Error *error) {
    *supervisor = (Supervisor){.socket = -1, .address.sun_family = AF_UNIX};
    const char *path = environment_value("NOTIFY_SOCKET");
    if (!path) return true;
    size_t length = strlen(path);
    if ((*path != '/' && *path != '@') || length >= sizeof supervisor->address.sun_path)
        return FAIL(error, ERROR_INPUT, "NOTIFY_SOCKET '%s' does not name a Unix socket",
                    text_excerpt(path).text);
    memcpy(supervisor->address.sun_path, path, length);
    if (*path == '@') supervisor->address.sun_path[0] = '\0'; // The name is abstract.
    supervisor->address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);

    u128 watched = number_in("WATCHDOG_PID");
    if (!watched || watched == (u128)getpid())
        supervisor->feed_seconds = (double)number_in("WATCHDOG_USEC") / 1e6 / FEEDINGS_IN_A_PERIOD;
    supervisor->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return supervisor->socket >= 0 ||
           FAIL(error, ERROR_SYSTEM, "cannot open a socket to systemd: %s", strerror(errno));
}

void supervisor_close(Supervisor *supervisor) {
    if (supervisor->socket >= 0) close(supervisor->socket);
    supervisor->socket = -1;
}

// A supervisor that has gone or does not read is no reason to stop serving.
void supervisor_tell(const Supervisor *supervisor, const char *state) {
    if (supervisor->socket >= 0)
        sendto(supervisor->socket, state, strlen(state), MSG_DONTWAIT | MSG_NOSIGNAL,
               (const struct sockaddr *)&supervisor->address, supervisor->address_size);
}

void supervisor_feed(Supervisor *supervisor) {
    double now = clock_seconds();
    if (supervisor->feed_seconds == 0 || now < supervisor->feed_at) return;
    supervisor_tell(supervisor, "WATCHDOG=1");
    supervisor->feed_at = now + supervisor->feed_seconds;
}
