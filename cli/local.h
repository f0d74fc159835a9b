// A coordinator and a worker in one process, as `run` and `bench` have them.
#pragma once

#include "cli/settings.h"
#include "server/coordinator.h"

typedef struct {
    const Job *job;
    const char *ledger_path;
    double unit_seconds;
    double leasing_seconds; // see WorkerConfig
    bool prints_answer;
} LocalPlan;

typedef struct {
    json_t *status; // the job's, without its lists; the caller releases it
    double seconds; // from the first lease to the last result
    Text devices;   // in words; empty if the job was complete already
    bool interrupted;
} LocalOutcome;

// Adds the job to the ledger unless it is there, and works on it, showing progress.
bool local_run(const Context *context, LocalPlan plan, LocalOutcome *outcome, Error *error);
