// Stopping in good order.
#include "cli/signals.h"

#include <signal.h>

static Flag interrupted;
static volatile sig_atomic_t caught;

static void catch_signal(int number) {
    caught = number;
    flag_set(&interrupted, true);
}

const Flag *signals_catch(void) {
    struct sigaction action = {.sa_handler = catch_signal,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)},
                     hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // respect nohup
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // a limit on file size is then a write error, like a full disk
    return &interrupted;
}

int signals_exit_status(void) {
    return 128 + caught;
}
