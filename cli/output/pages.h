// The coordinator sends long lists in pages. These functions fetch them for printing, and can pass
// on the entries of a list that may be too long to hold in memory.
#pragma once

#include "common/protocol/link.h"

// A sink takes the entries of one list as they arrive.
typedef struct {
    const char *list;
    void (*take)(const json_t *entry, size_t index);
} ListSink;

// Follows "next" through every page of a route, and joins the pages' lists. If there is a sink, its
// list goes there instead. The other members are the first page's, so "complete" never claims more
// than the lists hold.
json_t *pages_join(Link *link, const char *path, const ListSink *sink, Error *error);

// Returns a job's status, with its lists cut as short as the route allows.
json_t *pages_job_status(Link *link, int64_t job, Error *error);

// Returns the reply of /v1/status, with the status of every job added as "jobs".
json_t *pages_all_jobs(Link *link, Error *error);
