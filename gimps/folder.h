// A GIMPS folder: keeping its files in step with the queue, under their locks, without ever
// waiting.
#pragma once

#include <sys/stat.h>

#include "gimps/lock.h"
#include "gimps/queue.h"

#define WORK_FILE "worktodo.txt"
#define INI_FILE "mfaktc.ini"

typedef struct {
    const Log *log;
    Path marker, sent;
    int marker_descriptor; // holds the lock that keeps out a second divvy
    Lock work, add, results;
    Worktodo worktodo;
    struct stat work_seen; // worktodo.txt, just before it was last read
    bool is_read;          // at least once
    bool is_up_to_date;    // the last try had the lock, and left nothing undone
    bool may_repeat;       // a stored line may be in the results file already
    double add_seen_at, next_at;
} Folder;

// Close it whatever happens.
bool folder_open(Folder *folder, const char *path, const Log *log, Error *error);
void folder_close(Folder *folder);

// Whether the files are as they should be, and no one has brought new work.
bool folder_is_settled(const Folder *folder, const StageQueue *queue);

// Takes in new work, writes the results that are due and removes their lines, as far as the locks
// allow. Unless it is urgent, it gathers results for a while first, since each turn rewrites a
// file.
bool folder_update(Folder *folder, Ledger *ledger, StageQueue *queue, bool is_urgent, Error *error);
