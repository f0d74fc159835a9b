// Walks a ledger's Mersenne jobs, and prints a result line for each exponent that has one.
#include "gimps/export.h"

#include <stdio.h>

#include "gimps/row_result.h"
#include "searches/progression/job.h"
#include "server/ledger/blobs.h"

typedef struct {
    Ledger *ledger;
    const Log *log;
    Preferences preferences;
    const Job *job;
    int64_t id;
} Export;

// Prints each receipt's line, releases the list, and returns its length.
static size_t print_receipts(json_t *receipts) {
    size_t i;
    const json_t *receipt;
    json_array_foreach (receipts, i, receipt)
        puts(json_string_value(json_object_get(receipt, "line")));
    json_decref(receipts);
    return i;
}

// A range of k is no bit level, so its line can report only its factors, with the levels that hold
// them.
static void take_levels_of_factors(Levels *levels, json_t *row) {
    levels->lo = levels->hi = 0;
    size_t i;
    const json_t *finding;
    json_array_foreach (json_object_get(row, "findings"), i, finding) {
        const char *factor =
            json_string_value(json_object_get(json_object_get(finding, "entry"), "factor"));
        if (!factor) continue;
        levels->hi = level_of_factor(factor);
        if (!levels->lo) levels->lo = levels->hi - 1;
    }
    json_object_del(row, "settled");
}

static bool print_result(const Export *self, uint64_t p, json_t *row, Error *error) {
    const ProgressionJob *job = progression_of(self->job);
    // A list's depth is not this ledger's work, so the line begins above it.
    Assignment assignment = {
        .levels = {p, (unsigned)progression_first_level(job, p), (unsigned)job->to}};
    if (job->by_bits && assignment.levels.lo >= assignment.levels.hi) return true;
    if (!job->by_bits) take_levels_of_factors(&assignment.levels, row);
    RowResult result;
    bool ok = row_result_make(&result, row, &assignment, &self->preferences, false, error);
    if (ok && result.line) puts(result.line);
    for (size_t i = 0; ok && i < json_array_size(result.outside); i++)
        log_line(self->log, LOG_WARNING, "%s holds a product of factors; no line has its part %s",
                 levels_text(assignment.levels).text,
                 json_string_value(json_array_get(result.outside, i)));
    row_result_clear(&result);
    return ok;
}

// A line that `divvy gimps` wrote is repeated as it was, for as long as the work under it stands.
static bool print_row(const Export *self, uint64_t p, Error *error) {
    json_t *row = ledger_report_row(self->ledger, self->id, p);
    int64_t basis = json_integer_value(json_object_get(row, "last_lease"));
    bool is_repeated = json_is_true(json_object_get(row, "settled")) &&
                       print_receipts(ledger_receipts_resting_on(self->ledger, p, self->id, basis));
    bool ok = is_repeated || print_result(self, p, row, error);
    json_decref(row);
    return ok;
}

// A job may have 10^8 exponents, so this skips those that have not been searched at all.
static bool print_job(const Export *self, Error *error) {
    const ProgressionJob *job = progression_of(self->job);
    PrimeWalk primes = {0};
    bool ok = true;
    for (size_t i = 0; i < job->exponents.count; i++) {
        uint64_t p = job->exponents.items[i].first, last = job->exponents.items[i].last;
        for (; ok && ledger_row_next_searched(self->ledger, self->id, &p) && p <= last &&
               (p = prime_walk_next(&primes, p, last));
             p++)
            ok = print_row(self, p, error);
    }
    prime_walk_clear(&primes);
    return ok;
}

void gimps_export(Ledger *ledger, SearchTable searches, int64_t only, const Arguments *arguments,
                  const Log *log) {
    Export self = {.ledger = ledger, .log = log};
    Error error;
    bool ok = preferences_read(&self.preferences, arguments, NULL, &error);
    while (ok && (self.id = ledger_job_next_of(ledger, "mersenne", self.id))) {
        if (only && self.id != only) continue;
        json_t *spec = ledger_job_spec(ledger, self.id);
        JobCache scratch = JOB_CACHE_EMPTY;
        Job *job = ledger_job_open(ledger, searches, &scratch, spec, &error);
        job_cache_clear(&scratch);
        self.job = job;
        ok = job && print_job(&self, &error);
        job_close(job);
        json_decref(spec);
    }
    if (ok && !only) print_receipts(ledger_receipts_from_elsewhere(ledger));
    if (!ok) ledger_fail(ledger, &error);
}
