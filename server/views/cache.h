// The cache of views, which also limits the time that making them may take.
#pragma once

#include "server/config.h"
#include "server/views/views.h"

typedef struct ViewCache ViewCache;

// Close the cache before the ledger.
ViewCache *view_cache_open(Ledger *ledger, JobCache *job_cache, const CoordinatorConfig *config,
                           Error *error);
void view_cache_close(ViewCache *cache); // Closing NULL does nothing.

// Returns a copy of the view if that is fresh, or NULL. It never waits, and any thread may ask.
char *view_cache_peek(ViewCache *cache, const ViewQuery *query);

// Returns a copy of the view, which is made again if need be. Only one thread at a time may call
// it.
char *view_cache_get(ViewCache *cache, const ViewQuery *query, const ProcessStats *stats,
                     Error *error);
