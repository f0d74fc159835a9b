// Lets a command stop in good order on SIGINT, SIGTERM or SIGHUP. A later signal ends the process
// at once.
#pragma once

#include "common/base/flag.h"

// ReturnedFiles the flag that the signals raise.
const Flag *signals_catch(void);

// Returns 128 plus the number of the signal that came, as a shell would report it.
int signals_exit_status(void);
