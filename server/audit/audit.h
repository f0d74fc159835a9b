// Rechecking a ledger's records from nothing but the searches' own arithmetic.
#pragma once

#include "searches/search.h"

typedef struct Audit Audit;

typedef struct {
    size_t jobs, units, hits, factors, faults;
} AuditCounts;

// `report` is called with each fault, in words.
Audit *audit_begin(SearchTable searches, void (*report)(const char *fault), Error *error);

// Takes the records of an export in order; `audit` is an Audit. False if one cannot be read, or the
// checking itself failed.
bool audit_take(void *audit, const json_t *record, Error *error);

// Frees the audit. If `is_whole`, records that are missing at the end are a fault.
AuditCounts audit_end(Audit *audit, bool is_whole);
