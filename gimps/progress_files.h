// AutoPrimeNet learns how far an assignment is, and how fast the machine works, from mfaktc's
// checkpoint files. divvy keeps a file of that shape for each line of worktodo.txt that is under
// way.
#pragma once

#include "gimps/queue.h"

// How far a whole line of worktodo.txt has come. `fraction` is a share of its credit, and
// `work_done` and `rate` count values of k.
typedef struct {
    Levels levels;
    double work_done, credit, fraction, rate;
} LineProgress;

// Returns the progress of the line that an unfinished stage belongs to.
LineProgress line_progress_of(const Stage *stage);

typedef struct {
    const char *folder;
    const Log *log;
    json_t *names;   // This maps the name of each file written to the fraction that it states.
    double write_at; // No file is written before this time, by the steady clock.
    bool has_failed; // The last write failed, and that has been logged.
} ProgressFiles;

// Removes the progress files of an earlier run.
ProgressFiles progress_files_begin(const char *folder, const Log *log);

// Writes the files of the lines that have advanced, and removes those of the lines that have ended.
void progress_files_update(ProgressFiles *self, const StageQueue *queue);

// Frees the memory. The files of unfinished work stay on the disk.
void progress_files_end(ProgressFiles *self);
