// The verbs of divvy batch, and what they share.
#pragma once

#include "cli/command.h"
#include "common/protocol/link.h"

bool batch_lease(Context *context, Error *error);
bool batch_compute(Context *context, Error *error);
bool batch_return(Context *context, Error *error);

// Posts, and tries a few more times if the coordinator is busy or away. Takes over `body`.
json_t *batch_post(Link *link, const char *path, json_t *body, Error *error);
