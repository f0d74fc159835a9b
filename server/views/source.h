// What the makers of views share, and the makers themselves. Each runs inside a transaction of the
// mirror, which it fails to report an error.
#pragma once

#include "server/ledger/views.h"
#include "server/views/views.h"

// As a query's list, these stand for all lists but the routine ones, and all but those of factors.
#define LIST_NOTABLE "notable"
#define LIST_VERDICTS "verdicts"

typedef struct {
    Ledger *ledger;
    SearchTable searches;
    JobCache *job_cache;
    const ViewQuery *query;
    const ProcessStats *stats;
    RowFilter filter;
} Source;

typedef json_t *ViewMaker(const Source *source);

// jobs.c
ViewMaker make_jobs, make_job, make_map, make_offsets, make_numbers;

// findings.c
ViewMaker make_findings;

// people.c
ViewMaker make_workers, make_volunteers, make_volunteer, make_trouble;

// Returns NULL if the row names no search, or one that this program lacks. Such a row only loses
// some detail.
const Search *source_search_of(const Source *source, const json_t *row);

// Gives each row the "unit" of its search's work.
void source_add_units(const Source *source, const json_t *rows);

// Returns the filter with the account of the volunteer that the query names, if it names one.
RowFilter source_filter_by_volunteer(const Source *source);
