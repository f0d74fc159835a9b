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
} Meter;

// Removes the progress files of an earlier run.
Meter meter_begin(const char *folder, const Log *log);
void meter_update(Meter *meter, const Queue *queue);
void meter_end(Meter *meter); // leaves the files of unfinished work
