// `divvy status --watch` shows the table of jobs and the newest findings every two seconds.
#pragma once

#include "cli/command.h"
#include "common/protocol/link.h"

// Watches every job until a signal ends the process, or one job until it is complete. Once the
// coordinator has answered, a later outage only marks the table as out of date.
bool watch_run(const Context *context, Link *link, int64_t job, Error *error);
