// Working a folder until it is empty or a signal comes, with the coordinator here or elsewhere.
#pragma once

#include "cli/settings.h"
#include "gimps/preferences.h"

typedef struct {
    const char *folder, *ledger_path;
    Preferences preferences;
    Client *server; // NULL to work on this machine's devices
    double unit_seconds;
    bool exit_when_idle;
    Log log;
} ShiftPlan;

bool shift_run(Context *context, const ShiftPlan *plan, Error *error);
