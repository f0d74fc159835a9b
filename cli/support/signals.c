// The first signal raises a flag, which the commands poll. A second one ends the process.
#include "cli/support/signals.h"

#include <signal.h>
#include <unistd.h>

#include "common/base/clock.h"

static Flag interrupted;
static volatile sig_atomic_t caught;
static double caught_at; // Only the handler uses this.

// timeout(1) sends its signal twice at once, which is no sign of impatience.
static void catch_signal(int number) {
    if (!flag_is_raised(&interrupted)) {
        caught = number;
        caught_at = clock_seconds();
        flag_set(&interrupted, true);
    } else if (clock_seconds() > caught_at + 0.5) {
        _exit(128 + number);
    }
}

const Flag *signals_catch(void) {
    struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    // Under nohup, SIGHUP is ignored and must stay so.
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // A limit on file size is then a write error, as a full disk is.
    return &interrupted;
}

int signals_exit_status(void) {
    return 128 + caught;
}
