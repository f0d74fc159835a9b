// The settings of a coordinator, which `divvy serve` and `divvy run` fill in from their options.
#pragma once

#include "common/base/log.h"
#include "searches/search.h"

typedef struct {
    const char *ledger_path;
    bool read_only; // It only reports, and can run beside the coordinator that writes.
    SearchTable searches;
    double unit_seconds;  // A unit should take the worker that asks for it this long.
    double lease_seconds; // A lease lasts this long without a heartbeat.
    double check_share;   // This share of the units is run again by another account.
    bool quarantines;     // This is false where the only worker is the operator's own process.
    Random random;
    Log log;
} CoordinatorConfig;

// Heartbeats come often enough that several may be lost before a lease expires, and that progress
// shows within a unit. Those of a large fleet are slowed toward 300 a second in all.
static inline double config_heartbeat_seconds(const CoordinatorConfig *config, int64_t leases) {
    return LESSER(config->lease_seconds / 4,
                  GREATER(config->unit_seconds / 6, (double)leases / 300));
}
