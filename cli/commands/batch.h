// The three verbs of `divvy batch`. Each finds its own name as the first word of the command line.
#pragma once

#include "cli/command.h"

bool batch_lease(Context *context, Error *error);
bool batch_compute(Context *context, Error *error);
bool batch_return(Context *context, Error *error);
