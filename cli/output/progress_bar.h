// A job's progress on standard error: a bar on a terminal, and plain lines anywhere else.
#pragma once

#include "common/protocol/link.h"
#include "searches/search.h"

typedef struct {
    Link *link;
    const Job *job;
    int64_t id;
    bool on_terminal;
    int64_t last_factor; // the id of the newest one announced
    double announced;    // how many
    double line_at;      // when the next plain line is due
} ProgressBar;

ProgressBar progress_bar_begin(Link *link, const Job *job, int64_t id);

// Announces new factors and shows how far the job is. True once it is complete.
bool progress_bar_show(ProgressBar *progress);
void progress_bar_end(const ProgressBar *progress);
