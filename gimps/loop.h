// Works a GIMPS folder until it is empty or a signal comes.
#pragma once

#include "gimps/preferences.h"
#include "server/coordinator.h"
#include "server/factor_hook.h"
#include "worker/client.h"
#include "worker/worker.h"

typedef struct {
    const char *folder;
    Preferences preferences;
    bool exit_when_idle;
    Log log;
    FactorHookConfig on_factor;

    // The coordinator of the folder's own ledger. With a server, that ledger holds only receipts.
    CoordinatorConfig coordinator;

    // The server whose workers do the work, or NULL to do it on this machine.
    Client *server;

    // The worker for this machine. If the list of devices is empty, they are chosen as for
    // `--device auto` once there is work, and `gentle` then applies to them.
    WorkerConfig worker;
    DeviceList devices;
    bool gentle;

    // Returns the flag that asks the loop to stop. It is called once the folder and ledger are
    // open.
    const Flag *(*catch_signals)(void);

    bool was_interrupted; // The loop sets this if it ends because it was asked to stop.
} FolderConfig;

// Works the folder. `*was_interrupted` is set if the loop ended because it was asked to stop.
bool loop_run(FolderConfig *config, Error *error);
