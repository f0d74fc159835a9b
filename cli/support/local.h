// Sets up a coordinator and a worker in one process, for `divvy run`, `divvy bench` and `divvy
// gimps`.
#pragma once

#include "cli/support/settings.h"
#include "server/coordinator.h"

typedef struct {
    const Job *job;
    const char *ledger_path;
    double unit_seconds;
    double leasing_seconds; // This is passed on as WorkerConfig.leasing_seconds.
    bool prints_answer;
} LocalPlan;

typedef struct {
    json_t *status; // This is the job's status, without its lists. The caller releases it.
    double seconds; // This is the time from the first lease to the last result.
    Text devices; // The devices are named in words. This is empty if the job was complete already.
    bool interrupted;
} LocalOutcome;

// Adds the job to the ledger unless it is there, and works on it, showing progress.
bool local_run(const Context *context, LocalPlan plan, LocalOutcome *outcome, Error *error);

// These two make the configurations that local_run uses, for a command with a loop of its own.
// Under `--device auto` the list of devices is left empty, to be filled once there is work.
bool local_worker(const Context *context, WorkerConfig *config, DeviceList *devices, Error *error);
CoordinatorConfig local_coordinator(const Context *context, const char *ledger_path,
                                    double unit_seconds);
