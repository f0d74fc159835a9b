// The verbs of divvy batch, and what they share.
#pragma once

#include "cli/command.h"

bool batch_lease(Context *context, Error *error);
bool batch_compute(Context *context, Error *error);
bool batch_return(Context *context, Error *error);
