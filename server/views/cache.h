// Views that were made a moment ago, and the limit on the time that making them may take.
#pragma once

#include "server/views/views.h"

typedef struct ViewCache ViewCache;

// Close it before the coordinator.
ViewCache *view_cache_open(Ledger *ledger, JobCache *job_cache, SearchTable searches, Error *error);
void view_cache_close(ViewCache *cache); // NULL is fine

// A copy of the view if that is fresh, or NULL. It never waits, and any thread may grant.
char *view_cache_peek(ViewCache *cache, const ViewQuery *query);

// A copy of the view, which is made again if need be. For one thread at a time.
char *view_cache_get(ViewCache *cache, const ViewQuery *query, const ProcessStats *stats,
                     Error *error);
