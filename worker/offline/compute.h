// Computing unit files with no coordinator, on every device, with checkpoints.
#pragma once

#include "worker/offline/files.h"
#include "worker/worker.h"

typedef struct {
    _Atomic size_t finished; // now or before
    _Atomic size_t busy;     // another process has them
    _Atomic size_t faulty;   // the file could not be used; the log says why
} ComputeCounts;

// Writes each unit's result beside it, and goes on from one that is unfinished. Of the
// configuration it uses the searches, devices, kernel, interrupt and log. False if a device or the
// disk failed.
bool offline_compute(const WorkerConfig *config, const FilePairs *pairs, double checkpoint_seconds,
                     ComputeCounts *counts, Error *error);
