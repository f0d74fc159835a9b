// Sending a job to the coordinator, and fetching one from it, together with the job's input.
#pragma once

#include "common/protocol/link.h"
#include "searches/search.h"

// Posts a loaded job, and its input if the coordinator lacks that. Returns the reply.
json_t *link_add_job(Link *link, const Job *job, Error *error);

// Opens a spec, and fetches and loads its input if it has one. `cancel` may be NULL.
Job *link_open_job(Link *link, SearchTable searches, const json_t *spec, const Flag *cancel,
                   Error *error);
