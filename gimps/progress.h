// How the work is coming along: lines in the log, and the progress files that AutoPrimeNet reads.
#pragma once

#include "gimps/queue.h"

typedef struct {
    const char *folder;
    const Log *log;
    json_t *files; // the names of those written, as keys
    double files_at, line_at, line_seconds;
    double mark, moved_at; // something that changes with any progress, and when it last did
    bool is_stalled, has_failed;
} Progress;

// Removes the progress files of an earlier run.
Progress progress_begin(const char *folder, const Log *log);
void progress_update(Progress *progress, const StageQueue *queue);
void progress_end(Progress *progress); // leaves the files of unfinished work
