// A coordinator and a worker in one process, as `run`, `bench` and `gimps` have them.
#pragma once

#include "cli/support/settings.h"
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

// The parts of that, for a command with a loop of its own. Under `--device auto` the list is left
// empty, for settings_devices to fill once there is work.
bool local_worker(const Context *context, WorkerConfig *config, DeviceList *devices, Error *error);
CoordinatorConfig local_coordinator(const Context *context, const char *ledger_path,
                                    double unit_seconds);
