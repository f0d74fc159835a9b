// The views: what the dashboard, `status --watch` and Prometheus read.
//
// They are made from a mirror of the ledger and kept for a while, so that however many people look,
// the results do not notice.
//
//     views.c     which views there are, and what may be asked of each
//     cache.c     how long they are kept, and how much time they may take
//     jobs.c      jobs, and their numbers
//     findings.c  findings
//     people.c    volunteers, workers, and whatever needs the operator
//     coverage.c  the map of a job
//     metrics.c   Prometheus's text
#pragma once

#include "searches/job_cache.h"
#include "server/views/metrics.h"

typedef struct View View;

// A query holds everything that a view's text depends on.
typedef struct {
    const View *view;
    int64_t job, skip, upto, finding, week;
    const Search *search;
    size_t span; // This picks the length of a history.
    Text match, volunteer, list;
} ViewQuery;

// Finds the view at a path, which may have a query. Returns NULL if there is none.
const View *view_find(const char *path);
const char *view_type(const View *view); // It returns the Content-Type.

bool view_query_read(ViewQuery *query, const View *view, const char *path, SearchTable searches,
                     Error *error);
bool view_query_equal(const ViewQuery *a, const ViewQuery *b);

// The plain queries are those of the front page, which are few. The others are without number.
bool view_query_is_plain(const ViewQuery *query);

typedef struct {
    Ledger *ledger; // This is a mirror, not the ledger itself.
    SearchTable searches;
    JobCache *job_cache; // A view may borrow from the coordinator's cache, but never adds to it.
} ViewSource;

// Returns the text of a view as it is now, which the caller frees.
char *view_make(const ViewQuery *query, const ViewSource *source, const ProcessStats *stats,
                Error *error);
