// Reading the coordinator's paged lists, which may be too long to hold in memory.
#pragma once

#include "common/protocol/link.h"

// Takes the entries of one list as they arrive.
typedef struct {
    const char *list;
    void (*take)(const json_t *entry, size_t index);
} ListSink;

// Follows "next" through every page of a route, and joins the pages' lists, but for the sink's if
// there is one. The other members are the first page's, so "complete" never claims more than the
// lists hold.
json_t *pages_join(Link *link, const char *path, const ListSink *sink, Error *error);

// A job's status, with next to nothing of its lists.
json_t *pages_job_status(Link *link, int64_t job, Error *error);

// Returns the reply of /v1/status, with the status of every job added as "jobs".
json_t *pages_all_jobs(Link *link, Error *error);
