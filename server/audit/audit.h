// The audit, which rechecks the records of a ledger or an export with nothing but the searches' own
// checks. audit.c reads the stream of records, job.c follows each job's units along its line, and
// ringers.c and review.c check the results of the two kinds of search.
#pragma once

#include "searches/search.h"

typedef struct Audit Audit;

typedef struct {
    size_t jobs, units, hits, factors, faults;
} AuditCounts;

// `report` is called with each fault, in words.
Audit *audit_begin(SearchTable searches, void (*report)(const char *fault), Error *error);

// Takes the records of an export, in order. `audit` is an Audit. Returns false if a record cannot
// be read, or if the checking itself failed.
bool audit_take(void *audit, const json_t *record, Error *error);

// Frees the audit. If `is_whole`, records that are missing at the end are a fault.
AuditCounts audit_end(Audit *audit, bool is_whole);
