// The ledger: the only code with SQL in it. schema.sql describes the tables.
//
// Everything happens between ledger_begin and ledger_end, which hold the ledger's lock and one
// transaction. The first failure in between sticks: later calls do nothing and find nothing, and
// ledger_end rolls back and reports it. So callers check once, at the end.
#pragma once

#include "common/clock.h"
#include "common/message.h"
#include "common/search.h"

typedef struct Ledger Ledger;

// file.c. A writer creates the file if there is none, and locks out every other writer.
Ledger *ledger_open(const char *path, bool writable, Error *error);
void ledger_close(Ledger *ledger);

// query.c. When ledger_end returns true, the changes are on disk.
void ledger_begin(Ledger *ledger, Moment now);
bool ledger_end(Ledger *ledger, Error *error);
void ledger_fail(Ledger *ledger, const Error *error);

// jobs.c

typedef struct {
    Point frontier;
    double work_done;
    u128 canary;
    int64_t units_done, units_rejected, units_unchecked, ringers_found, factor_count, offsets_hit;
    bool finished;
} JobTotals;

int64_t ledger_job_find(Ledger *ledger, const char *spec); // 0 if there is none
int64_t ledger_job_add(Ledger *ledger, const Job *job, const char *spec, double work);
json_t *ledger_job_spec(Ledger *ledger, int64_t job);
JobTotals ledger_job_totals(Ledger *ledger, int64_t job);
void ledger_job_update(Ledger *ledger, int64_t job, const JobTotals *totals);

// The most work that a unit of the job should have, so that its hits fit a result; HUGE_VAL unless
// the job has had a crowded one. A result that is not crowded can only raise it. Kept in memory.
double ledger_job_room(Ledger *ledger, int64_t job);
void ledger_job_note_room(Ledger *ledger, int64_t job, double work, bool is_crowded);

// units.c

typedef enum { UNIT_OPEN, UNIT_LEASED, UNIT_DONE, UNIT_SKIPPED } UnitState;

typedef struct {
    int64_t job;
    Span span;
    UnitState state;
    int64_t lease; // if it is leased or done
} Unit;

// The jobs that a worker can take: those whose search is a key of the JSON object `searches`, and
// whose id is `job` unless that is 0.
typedef struct {
    const char *searches;
    int64_t job;
} JobFilter;

// Yields the units that overlap `*rest` one by one, whole, and shortens `*rest` as it goes.
bool ledger_unit_next(Ledger *ledger, int64_t job, Span *rest, Unit *unit);
bool ledger_unit_first_open(Ledger *ledger, JobFilter filter, Unit *unit);
bool ledger_unit_first_pending(Ledger *ledger, JobFilter filter, Unit *unit); // open or leased

// Gives a span a state, cutting and joining neighbours to keep the tiling.
void ledger_unit_set(Ledger *ledger, Unit unit);

// leases.c

typedef struct {
    int64_t id, job, worker, session;
    Key key;
    Span span;
    Challenge challenge;
    Text outcome; // empty until a result has been judged
    Key digest;
    Error reason;
} LeaseRecord;

// A lease that is filled in must be cleared with challenge_clear.
bool ledger_lease_find(Ledger *ledger, const Key *key, LeaseRecord *lease);

// Also marks its unit as leased. `due` is when it expires, by the steady clock, and `rate` is its
// worker's.
void ledger_lease_add(Ledger *ledger, LeaseRecord *lease, double due, double rate);
void ledger_lease_record(Ledger *ledger, const LeaseRecord *lease, const Result *result);
bool ledger_lease_renew(Ledger *ledger, const Pulse *pulse, double due); // false unless it is held
void ledger_lease_hits(Ledger *ledger, int64_t lease, Span within, HitList *hits);
LeaseKeys ledger_leases_held(Ledger *ledger, int64_t worker, int64_t session);

// These end leases and open their units again, and return how many there were.
int ledger_lease_end(Ledger *ledger, int64_t lease);
int ledger_leases_end_overdue(Ledger *ledger);
int ledger_leases_end_of_job(Ledger *ledger, int64_t job);
int ledger_leases_end_of_identity(Ledger *ledger, const Key *identity);

// Deadlines live in memory alone. This sets one for every lease that was held at the last stop.
void ledger_leases_resume(Ledger *ledger, double due);

// workers.c

int64_t ledger_worker_seen(Ledger *ledger, const LeaseRequest *request);
void ledger_worker_seen_by_lease(Ledger *ledger, const Key *lease);
void ledger_worker_credit(Ledger *ledger, int64_t worker, double seconds);
int64_t ledger_session_find(Ledger *ledger, const Key *session); // 0 if there is none
int64_t ledger_session_add(Ledger *ledger, const LeaseRequest *request);

// findings.c

// Returns its id, or 0 if it is not new.
int64_t ledger_finding_add(Ledger *ledger, int64_t job, const Finding *finding);

// Enters a new factor under its place in the job's window. True if it is the first there.
bool ledger_offset_hit(Ledger *ledger, int64_t job, const Finding *factor, int64_t id);

// Where the search of a row ends: just past its first finding that ends it, or at its end.
Point ledger_row_end(Ledger *ledger, int64_t job, uint64_t row);

// Moves the factors in a span to the list of other factors, and returns how many.
int ledger_factors_demote(Ledger *ledger, int64_t job, Span span);

// reports.c: the JSON of the status routes, or NULL if there is no such job.

typedef struct {
    int64_t after; // the "next" of the page before, or 0
    int64_t limit;
} Page;

json_t *ledger_report_status(Ledger *ledger);
json_t *ledger_report_jobs(Ledger *ledger, Page page);
json_t *ledger_report_job(Ledger *ledger, int64_t job, Page findings);
json_t *ledger_report_factors(Ledger *ledger, int64_t job, Page page); // job 0 is every job
json_t *ledger_report_smallest(Ledger *ledger, int64_t job, Page page);
json_t *ledger_report_workers(Ledger *ledger, Page page);
