// Decides how long to wait before calling the coordinator again. The wait grows with each failure,
// and is partly random, which spreads out workers that all lost the coordinator at the same moment.
#pragma once

#include "common/base/log.h"
#include "common/base/random.h"
#include "common/protocol/link.h"

// Returns a wait whose ceiling doubles with each failure, from a quarter of a second to `longest`.
double backoff_seconds(unsigned failures, double longest, Random *random);

// Logs a call that failed after `failures` others in a row, and returns the seconds to wait before
// the next one. The wait includes any pause that the coordinator asked for.
double backoff_after_failure(const Error *error, unsigned failures, Random *random, const Log *log);

// A command waits this long without a word. It reports a request for a longer pause, and ends.
enum { BACKOFF_SILENT_SECONDS = 5 };

// Says whether a call that failed so may succeed after a wait that needs no explaining.
bool backoff_is_brief(const Error *error);

// Posts, and tries a few more times if the coordinator is busy or away. It takes over `body`.
json_t *backoff_post(Link *link, const char *path, json_t *body, Error *error);
