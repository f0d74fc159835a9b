// The settings that divvy shares with mfaktc: from flags, or else from mfaktc.ini.
#pragma once

#include "common/base/arguments.h"
#include "common/base/text.h"

typedef enum { STOP_NEVER, STOP_AFTER_STAGE, STOP_AT_FACTOR } StopAfterFactor;

typedef struct {
    Text user, computer; // empty if they are not set
    bool has_stages;
    StopAfterFactor stop;
} Preferences;

// `ini_path` may be NULL, or name no file.
bool preferences_read(Preferences *preferences, const Arguments *arguments, const char *ini_path,
                      Error *error);
