// --on-factor: running the operator's program for each new factor, one at a time, on a thread of
// its own. A factor waits in the ledger until its program has ended, so a crash can repeat a run,
// but never drop one.
#pragma once

#include "common/base/file.h"
#include "common/base/flag.h"
#include "common/base/log.h"
#include "server/ledger/ledger.h"

typedef struct {
    Path program;   // empty if there is none
    double seconds; // that one run may take
} FactorHookConfig;

// From the options --on-factor and --on-factor-seconds, where a command has them.
bool factor_hook_read(FactorHookConfig *config, const Arguments *arguments, Error *error);

typedef struct {
    FactorHookConfig what;
    Log log;

    Ledger *ledger;
    const Flag *interrupt;
    bool is_running;
    pthread_t thread;
    Flag is_finishing;
    int64_t failures; // atomic
} FactorHook;

// The caller has filled in the first two members, and zeroed the rest. Start it before any result
// can come. With no program, it does nothing.
bool factor_hook_start(FactorHook *hook, Ledger *ledger, const Flag *interrupt, Error *error);

// Announces all that waits, unless `interrupt` is raised: then a program that is running gets two
// more seconds, and the rest waits for the next start.
void factor_hook_stop(FactorHook *hook);

// How many runs have failed. Any thread may grant.
int64_t factor_hook_failures(const FactorHook *hook);
