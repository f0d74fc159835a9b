// divvy status --watch: the table of jobs, again and again.
#pragma once

#include "cli/command.h"
#include "common/protocol/link.h"

// Watches every job until a signal ends the process, or one until it is complete. It rides out a
// coordinator's absence, but not before it has been answered once.
bool watch_run(const Context *context, Link *link, int64_t job, Error *error);
