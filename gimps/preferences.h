// The settings that divvy shares with mfaktc. An option comes first, and then the folder's
// mfaktc.ini, so that a folder that mfaktc has been working needs no new setup.
#pragma once

#include "common/base/arguments.h"
#include "common/base/text.h"

typedef enum { STOP_NEVER, STOP_AFTER_STAGE, STOP_AT_FACTOR } StopAfterFactor;

typedef struct {
    Text user, computer; // Each is empty if it is not set.
    bool has_stages;
    StopAfterFactor stop;
} Preferences;

// Reads the settings. `ini_path` may be NULL, or name a file that does not exist.
bool preferences_read(Preferences *preferences, const Arguments *arguments, const char *ini_path,
                      Error *error);
