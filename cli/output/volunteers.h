// The tables that `divvy token` prints.
#pragma once

#include <jansson.h>

#include "common/base/error.h"

// Prints the volunteers by their rank, which is the dashboard's.
bool volunteers_print(const json_t *volunteers, Error *error);
bool invites_print(const json_t *invites, Error *error);
