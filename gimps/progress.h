// Logs how the work on a GIMPS folder is coming along, and warns when it has stalled.
#pragma once

#include "gimps/progress_files.h"

// The times are by the steady clock.
typedef struct {
    const Log *log;
    double line_at;        // The next line of the log is due then.
    double done, moved_at; // A sum that changes with any progress, and when it last changed.
    bool is_stalled;
} Progress;

Progress progress_begin(const Log *log);
void progress_update(Progress *progress, const StageQueue *queue);
