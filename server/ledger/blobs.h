// The inputs of jobs, which the ledger keeps in pages.
#pragma once

#include "searches/job_cache.h"
#include "server/ledger/ledger.h"

// Stores a page. It replaces an earlier copy, unless a job rests on that.
void ledger_blob_store(Ledger *ledger, BlobPage page);

// Reads a page, whose bytes last until the next call. Returns false if there is no such page.
bool ledger_blob_page(Ledger *ledger, const Hash *hash, size_t number, BlobPage *page);

// Says whether a spec names an input of more than one page.
bool ledger_input_is_large(Ledger *ledger, const json_t *spec);

// Takes a job from the cache. If it is not there, this opens it, loads its input and caches it. It
// fails with ERROR_MISSING if the input has not been sent.
Job *ledger_job_open(Ledger *ledger, SearchTable searches, JobCache *job_cache, const json_t *spec,
                     Error *error);
