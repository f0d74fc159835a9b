// The work of `divvy batch compute`: turning unit files into result files on every device, with no
// coordinator and no network.
#pragma once

#include "worker/offline/files.h"
#include "worker/worker.h"

typedef struct {
    _Atomic size_t finished; // These units are finished, by this run or an earlier one.
    _Atomic size_t busy;     // Another process is working on these.
    _Atomic size_t faulty;   // These files could not be used, and the log says why.
} ComputeCounts;

// Writes each unit's result beside it, and resumes a result that is unfinished. It uses only the
// configuration's searches, devices, kernel, interrupt and log. Returns false if a device or the
// disk failed.
bool offline_compute(const WorkerConfig *config, const FilePairs *pairs, double checkpoint_seconds,
                     ComputeCounts *counts, Error *error);
