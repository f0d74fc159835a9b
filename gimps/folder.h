// A GIMPS folder holds worktodo.txt, worktodo.add and results.json.txt, which AutoPrimeNet and
// people change too. This module keeps those files in step with the queue. It takes their locks,
// but never waits for one.
#pragma once

#include <sys/stat.h>

#include "gimps/lock.h"
#include "gimps/queue.h"

#define WORK_FILE "worktodo.txt"
#define INI_FILE "mfaktc.ini"

typedef struct {
    const Log *log;
    // These are the paths of .divvy-lock (see lock.h) and of results_sent.txt.
    Path marker, sent;
    int marker_descriptor; // This descriptor holds the lock that keeps out a second divvy.
    Lock work, add, results;
    Worktodo worktodo;
    struct stat work_seen; // This describes worktodo.txt just before it was last read.
    bool is_read;          // worktodo.txt has been read at least once.
    bool is_up_to_date;    // The last update had the lock, and left nothing undone.
    bool may_repeat;       // A stored line may be in the results file already.
    // These say when worktodo.add was first seen, and when the next update is due.
    double add_seen_at, next_at;
} Folder;

// The caller closes the folder whatever happens.
bool folder_open(Folder *folder, const char *path, const Log *log, Error *error);
void folder_close(Folder *folder);

// Says whether the files are up to date, and no one has brought new work.
bool folder_is_settled(const Folder *folder, const StageQueue *queue);

// Takes in new work, writes the results that are due and removes their lines, as far as the locks
// allow. Unless `is_urgent` is set, it first lets results gather for a while, since each update
// rewrites a file.
bool folder_update(Folder *folder, Ledger *ledger, StageQueue *queue, bool is_urgent, Error *error);
