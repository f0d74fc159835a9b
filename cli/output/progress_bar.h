// Shows a running job's progress on standard error: as a bar on a terminal, and as a plain line now
// and then anywhere else.
#pragma once

#include "common/protocol/link.h"
#include "searches/search.h"

typedef struct {
    Link *link;
    const Job *job;
    int64_t id;
    bool on_terminal;
    bool is_quiet;       // Nothing is shown.
    int64_t last_factor; // This is the id of the newest factor announced.
    double announced;    // This many factors have been announced.
    double line_at;      // The next plain line is due then, by the steady clock.
} ProgressBar;

ProgressBar progress_bar_begin(Link *link, const Job *job, int64_t id, bool is_quiet);

// Announces new factors, and shows how far the job is. Returns true once the job is complete.
bool progress_bar_show(ProgressBar *progress);
void progress_bar_end(const ProgressBar *progress);

// Says whether standard error is a terminal on which lines can be redrawn.
bool terminal_is_live(void);
