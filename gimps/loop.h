// Start here for gimps/, which works a folder of GIMPS assignments in mfaktc's place. An assignment
// comes in as a line of worktodo.txt, becomes one job for each stage, and goes out as lines of
// results.json.txt. The files, in the order that an assignment meets them:
//
//     loop.c            the loop that drives the rest, with settings from preferences.c
//     folder.c          keeps the folder's files up to date, under the locks of lock.c
//     worktodo.c        reads and rewrites worktodo.txt, through textfile.c
//     assignment.c      parses one of its lines; levels.c has the arithmetic of bit levels
//     queue.c           gives the coordinator a job for each stage, and polls it
//     progress.c        logs the progress; progress_files.c writes it for AutoPrimeNet
//     row_result.c      decides what a finished stage may report; result_line.c formats that
//     receipts.c        stores the line in the ledger, so that a crash cannot lose it
//     results_file.c    appends the line to results.json.txt
//
// export.c prints the same lines from any ledger.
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

    // The worker for this machine, whose `devices` points to the list below. If that list is empty,
    // it is filled as for `--device auto` once there is work, and `gentle` then applies.
    WorkerConfig worker;
    DeviceList devices;
    bool gentle;

    // Returns the flag that asks the loop to stop. It is called once the folder and ledger are
    // open.
    const Flag *(*catch_signals)(void);

    bool was_interrupted; // The loop sets this if it ends because it was asked to stop.
} FolderConfig;

// Works the folder until it has no assignment left, under `exit_when_idle`, or until it is asked to
// stop. The loop completes `worker` and `devices` in place.
bool loop_run(FolderConfig *config, Error *error);
