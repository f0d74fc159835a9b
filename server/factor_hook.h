// The hook behind --on-factor. It runs the operator's program for each new factor, one at a time,
// on a thread of its own. A factor waits in the ledger until its program has ended, so a crash can
// repeat a run but never drop one.
#pragma once

#include "common/base/file.h"
#include "common/base/flag.h"
#include "common/base/log.h"
#include "server/ledger/ledger.h"

typedef struct {
    Path program;   // The path is empty if there is no hook.
    double seconds; // One run of the program may take this long.
} FactorHookConfig;

// Reads the options --on-factor and --on-factor-seconds, where a command has them.
bool factor_hook_read(FactorHookConfig *config, const Arguments *arguments, Error *error);

typedef struct {
    FactorHookConfig config;
    Log log;

    Ledger *ledger;
    const Flag *interrupt;
    bool is_running;
    pthread_t thread;
    Flag is_finishing;
    int64_t failures; // This count changes atomically.
} FactorHook;

// The caller has filled in the first two members, and zeroed the rest. Start the hook before any
// result can come. With no program, it does nothing.
bool factor_hook_start(FactorHook *hook, Ledger *ledger, const Flag *interrupt, Error *error);

// Runs the program for every factor that waits. If `interrupt` is raised, a program that is running
// gets two more seconds, and the other factors wait for the next start.
void factor_hook_stop(FactorHook *hook);

// Returns how many runs have failed. Any thread may ask.
int64_t factor_hook_failures(const FactorHook *hook);
