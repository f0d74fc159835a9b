// The ledger: the only code with SQL in it. schema.sql describes the tables.
//
// Everything happens between ledger_begin and ledger_end, which hold the ledger's lock and make one
// atomic change. The first failure in between sticks: later calls do nothing and find nothing, and
// ledger_end undoes the change and reports it. So callers check once, at the end.
#pragma once

#include "common/base/clock.h"
#include "common/protocol/message.h"
#include "searches/search.h"

typedef struct Ledger Ledger;

// file.c
//
// A writer creates the file if there is none, upgrades an older one, and locks out every other
// writer. A reader of an older file sees an upgraded copy.
Ledger *ledger_open(const char *path, bool writable, SearchTable searches, Error *error);
void ledger_close(Ledger *ledger);

// backup.c
//
// Writes a consistent copy to a new file. Call it outside a transaction.
bool ledger_backup(Ledger *ledger, const char *path, Error *error);

// transaction.c
//
// When ledger_end returns true, the change is on disk, and so is all that it read.
void ledger_begin(Ledger *ledger, Moment now);
bool ledger_end(Ledger *ledger, Error *error);
void ledger_fail(Ledger *ledger, const Error *error);

// Returns how long the lock has been with its present holder. Any thread may ask at any time.
double ledger_busy_seconds(const Ledger *ledger);

// jobs.c

typedef struct {
    Point frontier;
    double work_done, work_checked, work_reused;
    u128 canary;
    int64_t units_done, units_rejected, units_unchecked, units_reopened;
    int64_t ringers_found, factor_count, offsets_hit;
    bool finished;
} JobTotals;

// A filter picks the jobs that a worker can take: the active ones whose search is a key of the JSON
// object `searches`, and whose id is `job` unless that is 0.
typedef struct {
    const char *searches;
    int64_t job;
} JobFilter;

int64_t ledger_job_find(Ledger *ledger, const char *spec); // It returns 0 if there is none.
int64_t ledger_job_add(Ledger *ledger, const Job *job, const char *spec, double work);
bool ledger_job_is_to_come(Ledger *ledger, int64_t job); // It is neither complete nor cancelled.
json_t *ledger_job_spec(Ledger *ledger, int64_t job);
JobTotals ledger_job_totals(Ledger *ledger, int64_t job);
void ledger_job_update(Ledger *ledger, int64_t job, const JobTotals *totals);

// Sets a job's state and priority, except where the argument is NULL. Returns false if there is no
// such job.
bool ledger_job_control(Ledger *ledger, int64_t job, const char *state, const int64_t *priority);

// Returns the next active job of a search that is unfinished or has second runs waiting, or 0.
int64_t ledger_job_next_live(Ledger *ledger, const char *search, int64_t after);

// A job, with its place in the order in which jobs are served.
typedef struct {
    int64_t id, priority;
} RankedJob;

// Yields the jobs that have an open unit, the most urgent first. Zero `*job` to start.
bool ledger_job_next_open(Ledger *ledger, JobFilter filter, RankedJob *job);
bool ledger_jobs_are_leased(Ledger *ledger, JobFilter filter);

// A work limit is the most work that a unit of a job should have, so that its hits fit a result. It
// is HUGE_VAL until a result is crowded with hits, and a result that is not crowded can only raise
// it. Each account has its own, so that none can shrink another's units. It is kept in memory
// alone.
double ledger_job_work_limit(Ledger *ledger, int64_t job, int64_t account);
void ledger_job_note_work_limit(Ledger *ledger, int64_t job, int64_t account, double work,
                                bool is_crowded);

// units.c

typedef enum {
    UNIT_OPEN,
    UNIT_LEASED,
    UNIT_DONE,
    UNIT_SKIPPED,
    UNIT_PARKED,
    UNIT_COVERED
} UnitState;

typedef struct {
    Span span;
    int64_t job;
    int64_t lease; // The lease is set if the unit is leased or done.
    UnitState state;
    unsigned level; // In a job that goes by level, a pending unit has nothing left below this one.
    double reused;  // These two are set if the unit is covered. This is other jobs' work in it.
    u128 canary;
} Unit;

static inline Unit unit_of(int64_t job, Span span, UnitState state, int64_t lease) {
    return (Unit){.job = job, .span = span, .state = state, .lease = lease};
}

// Returns the part of a pending unit that lies in a span, in another state that is pending.
static inline Unit unit_part(Unit unit, Span span, UnitState state, int64_t lease) {
    Unit part = unit_of(unit.job, span_overlap(unit.span, span), state, lease);
    part.level = unit.level;
    return part;
}

static inline bool unit_is_pending(Unit unit) {
    return unit.state == UNIT_OPEN || unit.state == UNIT_LEASED || unit.state == UNIT_PARKED;
}

// Yields the units that overlap `*rest` one by one, whole, and shortens `*rest` as it goes.
bool ledger_unit_next(Ledger *ledger, int64_t job, Span *rest, Unit *unit);
// Yields the open units, by level and then along the line. Zero `*unit` to start.
bool ledger_unit_next_open(Ledger *ledger, int64_t job, Unit *unit);
// Lists the pending units that overlap a span.
void ledger_units_pending(Ledger *ledger, int64_t job, Span span, PendingList *pending);
bool ledger_unit_first_pending(Ledger *ledger, int64_t job, Unit *unit);

// Gives a span a state, cutting and joining neighbours to keep the tiling.
void ledger_unit_set(Ledger *ledger, Unit unit);

// Opens a job's parked units, and forgets the failures so far.
void ledger_units_unpark(Ledger *ledger, int64_t job);

// second_runs.c
//
// The table `checks` queues the parts of done units that wait for a second run. As a Unit, such a
// part has the lease of the first run.

// It adds nothing if the first run is withdrawn.
void ledger_second_run_add(Ledger *ledger, int64_t first_run, Span span);

// Queues the parts of a first run's span that have no second run, whether done, out or waiting.
void ledger_second_runs_cover(Ledger *ledger, int64_t first_run, Span span);

// Says whether second runs that still count cover all of a first run's span.
bool ledger_second_runs_confirm(Ledger *ledger, int64_t first_run, Span span);

// Does the same, but passes over the second runs by accounts from the first run's own link.
bool ledger_second_runs_confirm_apart(Ledger *ledger, int64_t first_run, Span span);

// Keeps a job's total of those runs, when a result begins to count (+1) or has ceased to (-1).
void ledger_second_runs_count_by_link(Ledger *ledger, int64_t lease, int sign);

// A checker is a worker that could take a second run. It never gets one of its account's own work.
typedef struct {
    int64_t worker, account, invite;
    bool may_check_link; // It may get those of other accounts from its invite.
} Checker;

// Lists a few of the jobs, of at least this priority, that have second runs for a checker. All
// have the highest priority at which there are any. It returns how many.
enum { OFFERED_JOBS = 16 };
size_t ledger_second_run_jobs(Ledger *ledger, JobFilter filter, Checker checker,
                              int64_t least_priority, int64_t jobs[OFFERED_JOBS]);
bool ledger_second_run_first(Ledger *ledger, int64_t job, Checker checker, Unit *unit);

// Takes a span off the queue. Returns false, with nothing changed, unless all of the span is
// waiting.
bool ledger_second_run_take(Ledger *ledger, int64_t first_run, Span span);

// Gives up the second runs of a first run, and returns the work that they had confirmed.
double ledger_second_runs_drop(Ledger *ledger, int64_t first_run);

// These keep the list of a job's weak prefixes, which schema.sql describes. The last returns the
// lease of one of them, or 0.
void ledger_weak_prefix_add(Ledger *ledger, int64_t job, int64_t lease);
void ledger_weak_prefix_remove(Ledger *ledger, int64_t job, int64_t lease);
int64_t ledger_weak_prefix_first(Ledger *ledger, int64_t job);

// leases.c

typedef struct {
    Span span;
    int64_t id, job, account, worker, session, setup;
    int64_t first_run; // For a second run this is the first run's lease, and otherwise it is 0.
    int64_t scan;      // The worker scans this row of `scans`, or the job itself if this is 0.
    Key key;
    Challenge challenge;
    Text outcome; // The outcome is empty until a result has been judged.
    Key digest;
    Error reason;
    bool failed;
    bool is_void; // The lease was withdrawn before its result came.
    double work;  // The result is credited with this much work.
} LeaseRecord;

// A lease expires at `due`, and cannot be renewed past `last`. Both are by the steady clock.
typedef struct {
    double due, last;
} LeaseTerm;

// The caller clears the lease's challenge with challenge_clear.
bool ledger_lease_find(Ledger *ledger, const Key *key, LeaseRecord *lease);

// Adds a lease, and marks its unit as leased or takes it off the queue of second runs. `size` is
// the work of its span, and `rate` is the worker's speed.
void ledger_lease_add(Ledger *ledger, LeaseRecord *lease, LeaseTerm term, double size, double rate);

// Stores the challenge of a lease that has none yet. If the lease has one, it loads that instead.
void ledger_lease_challenge(Ledger *ledger, LeaseRecord *lease);

int64_t ledger_leases_count(Ledger *ledger); // It counts the leases that are held.
// It keeps the hits only of a result that is accepted.
void ledger_lease_record(Ledger *ledger, const LeaseRecord *lease, const Result *result);
void ledger_lease_hits(Ledger *ledger, int64_t lease, Span within, HitList *hits);
int64_t ledger_lease_account(Ledger *ledger, int64_t lease); // It is 0 unless the lease is held.
Tags ledger_lease_tags(Ledger *ledger, int64_t lease);
LeaseKeys ledger_leases_held(Ledger *ledger, int64_t worker, int64_t session);

// Renews a lease. Returns false unless the account holds it.
bool ledger_lease_renew(Ledger *ledger, int64_t account, const LeaseProgress *beat, double due);

// These end leases and open their units again, and return how many there were. A volunteer's
// standing counts each lease's work as dropped, until a result for it is accepted.
int ledger_lease_end(Ledger *ledger, int64_t lease);
int ledger_leases_end_overdue(Ledger *ledger);
int ledger_leases_end_of_job(Ledger *ledger, int64_t job);
int ledger_leases_end_of_identity(Ledger *ledger, int64_t account, const Key *identity);
int ledger_leases_end_of_worker(Ledger *ledger, int64_t worker);
int ledger_leases_end_of_account(Ledger *ledger, int64_t account);

// Deadlines live in memory alone, so this sets one for every lease that was held at the last stop.
// The term's `last` applies only to volunteers.
void ledger_leases_resume(Ledger *ledger, LeaseTerm term);

// runs.c
//
// A run is a lease's result, after it has been judged.

// An accepted result that still counts.
typedef struct {
    int64_t lease, job, account, worker, first_run, scan;
    Span span;
    u128 canary;
    double work;
    bool is_confirming; // It is a second run whose first run still counts.
    bool is_exhaustive; // The coordinator searched the span itself.
} AcceptedResult;

// A filter picks the results to reopen. A member that is 0 or NULL matches anything.
typedef struct {
    int64_t job, account, worker;
    const char *search, *model, *driver, *build;
} ResultFilter;

bool ledger_run_find(Ledger *ledger, int64_t lease, AcceptedResult *run);
// Returns the next lease that matches, if its result counts or is yet to come.
int64_t ledger_run_next(Ledger *ledger, const ResultFilter *filter, int64_t after, int64_t last);
int64_t ledger_run_last(Ledger *ledger); // It returns the newest lease.
void ledger_run_credit(Ledger *ledger, int64_t lease);
// It takes back the credit too.
void ledger_run_withdraw(Ledger *ledger, int64_t lease, const char *why);
// This is for a lease with no result yet.
void ledger_run_void(Ledger *ledger, int64_t lease, const char *why);

// The runs of a row that failed its review are withdrawn with this reason. One of them is false.
#define WITHDRAWN_IN_DOUBT "in doubt"

// Finds the latest run in doubt that overlaps a span, and is older than the lease `before`.
bool ledger_run_doubted(Ledger *ledger, int64_t job, Span span, int64_t before,
                        AcceptedResult *run);

// Says whether this worker's machine has failed twice at a point. If so, it moves the point to the
// end of those failures.
bool ledger_failed_twice(Ledger *ledger, int64_t job, int64_t worker, Point *at);

// Narrows the span to where failures overlap, and returns how many parties had them. A volunteer is
// one party, however many devices it names. Each of the operator's machines is a party of its own.
int ledger_failures_in(Ledger *ledger, int64_t job, Span *span);

// accounts.c

enum { ACCOUNT_NOBODY = 0, ACCOUNT_OPERATOR = 1 };

typedef struct {
    int64_t id, most_leases; // `most_leases` is 0 for any number.
    Key token_hash;          // The hash is empty for the operator, and once it is revoked.
    Text name;
    int64_t leases_held;
    int64_t invite; // The account was made by this invite's link, or by the operator if this is 0.
} Account;

bool ledger_account_get(Ledger *ledger, int64_t id, Account *account);
bool ledger_account_find(Ledger *ledger, const char *name, Account *account);
bool ledger_account_next(Ledger *ledger, Account *account); // It yields the account after this one.
bool ledger_accounts_have_volunteer(Ledger *ledger);
bool ledger_account_of_token(Ledger *ledger, const Key *token_hash, Account *account);
// It compares names as name_fold does.
bool ledger_account_is_named_like(Ledger *ledger, const char *name);
// It adds the account if its name is new.
void ledger_account_store(Ledger *ledger, Account *account);
void ledger_account_revoke(Ledger *ledger, Account *account); // It ends the account's leases too.

// ledger_strike counts a failure or a success, and returns how many failures there have been in a
// row.
typedef struct {
    int64_t of_worker, of_account;
} Strikes;
Strikes ledger_strike(Ledger *ledger, int64_t account, int64_t worker, bool failed);

void ledger_quarantine_worker(Ledger *ledger, int64_t worker, const char *why);
void ledger_quarantine_account(Ledger *ledger, int64_t account, const char *why);

// Ends the quarantine of an account and its workers, and forgets their failures.
void ledger_pardon(Ledger *ledger, int64_t account);

// Returns why a worker gets no work, or an empty text. A revoked token counts too, since a request
// may outlast its token.
Text ledger_quarantine_of(Ledger *ledger, int64_t worker);

// workers.c

int64_t ledger_worker_seen(Ledger *ledger, int64_t account, const LeaseRequest *request);
void ledger_worker_seen_by_lease(Ledger *ledger, const Key *lease);
double ledger_worker_credit(Ledger *ledger, int64_t worker, const char *search);
int64_t ledger_setup_of(Ledger *ledger, const LeaseRequest *request);
int64_t ledger_session_find(Ledger *ledger, const Key *session); // It returns 0 if there is none.
int64_t ledger_session_add(Ledger *ledger, const Key *session);

// findings.c

// Who brought a finding, and when. The worker is 0 if no one did, and the time is 0 for now.
typedef struct {
    int64_t worker, found_at;
} Finder;

Finder ledger_lease_finder(Ledger *ledger, int64_t lease);

// Returns the finding's id, or 0 if it is not new. A factor that the ledger has had keeps its
// finder.
int64_t ledger_finding_add(Ledger *ledger, const Job *job, int64_t id, const Finding *finding,
                           Finder finder);

// Enters a new factor under its place in the job's window. Returns true if it is the first there.
bool ledger_offset_hit(Ledger *ledger, int64_t job, const Finding *factor, int64_t id);

// Finds the smallest factor at a place in the job's window.
bool ledger_offset_smallest(Ledger *ledger, int64_t job, u128 place, Point *at);
// Removes a factor, once a smaller one at its place has been entered.
void ledger_offset_forget(Ledger *ledger, int64_t job, Point at);

// Lists the tails of the rows that a span touches. A tail is what follows a finding that ends a
// row.
void ledger_tails(Ledger *ledger, int64_t job, Span span, SpanList *tails);

// Returns where the search of a row ends: just past the first finding that ends it, or at the row's
// end.
Point ledger_row_end(Ledger *ledger, int64_t job, uint64_t row);

// These give the first such point in a span. A conclusion is a finding that is not a divisor.
bool ledger_first_factor(Ledger *ledger, int64_t job, Span span, Point *at);
// It looks in every list of divisors.
bool ledger_first_divisor(Ledger *ledger, int64_t job, Span span, Point *at);
bool ledger_first_ending(Ledger *ledger, int64_t job, Span span, Point *at);
bool ledger_first_conclusion(Ledger *ledger, int64_t job, Span span, Point *at);
void ledger_conclusion_remove(Ledger *ledger, int64_t job, Point at);

// Moves the factors in a span to the list of other factors, or back, and returns how many.
int ledger_factors_demote(Ledger *ledger, int64_t job, Span span);
int ledger_factors_promote(Ledger *ledger, int64_t job, Span span);

// reports.c
//
// These return the JSON of the status routes, or NULL if there is no such job.

typedef struct {
    int64_t after; // This is the "next" of the page before, or 0.
    int64_t limit;
} Page;

json_t *ledger_report_status(Ledger *ledger);
json_t *ledger_report_jobs(Ledger *ledger, Page page);
json_t *ledger_report_job(Ledger *ledger, int64_t job, Page findings);
json_t *ledger_report_factors(Ledger *ledger, int64_t job, Page page); // Job 0 means every job.
json_t *ledger_report_smallest(Ledger *ledger, int64_t job, Page page);
json_t *ledger_report_workers(Ledger *ledger, Page page);

// rows.c
//
// These give results by the row and by the finding.

typedef struct {
    bool (*take)(void *context, const json_t *record, Error *error);
    void *context;
} RecordSink;

// Returns what a claim about one row of a job rests on, as GET /v1/rows gives it, or NULL if there
// is no such job.
json_t *ledger_report_row(Ledger *ledger, int64_t job, uint64_t row);

// Moves `*row` up to the first row from there on that has a finding or a done unit, if any has.
bool ledger_row_next_searched(Ledger *ledger, int64_t job, uint64_t *row);

int64_t ledger_job_next_of(Ledger *ledger, const char *search,
                           int64_t after); // It returns 0 if there is none.

// Sends every finding to the sink, by job and in the order of its line, and a record for each job
// that has none. A finding is given as "columns": its search's columns, or else its entry's keys,
// or else "value". Job 0 means every job.
void ledger_list_findings(Ledger *ledger, SearchTable searches, int64_t job, RecordSink sink);

// receipts.c
//
// A receipt is a result line for another project. Each list holds objects with "line" and
// "appended".

// Returns false if the line was there already. If it was closed, it must then be appended again.
bool ledger_receipt_add(Ledger *ledger, uint64_t row, int64_t job, int64_t basis, const char *line);
void ledger_receipts_mark_appended(Ledger *ledger); // It marks all that are stored.
void ledger_receipts_close(Ledger *ledger);         // It closes all that are appended.
json_t *ledger_receipts_open(Ledger *ledger);
json_t *ledger_receipts_of_row(Ledger *ledger, uint64_t row);
json_t *ledger_receipts_resting_on(Ledger *ledger, uint64_t row, int64_t job, int64_t basis);
json_t *ledger_receipts_from_elsewhere(Ledger *ledger); // These have no job in this ledger.

// export.c
//
// docs/audit.md describes the records of an export.

enum { EXPORT_FORMAT = 1 };

// These two are for readers of an export. The second opens a "job" record's job, and uses up
// `input`, which holds the "blob" records before it.
bool export_check_header(const json_t *record, Error *error);
Job *export_open_job(SearchTable searches, const json_t *record, BlobDraft *input, Error *error);

// Sends the records of one job, or of all if `job` is 0. A job comes with the results that it
// relies on.
void ledger_export_jobs(Ledger *ledger, int64_t job, bool for_audit, RecordSink sink);

// Reads one snapshot of the file. With `for_audit`, done units carry their ringers, and "fault"
// records say what is wrong with the tables themselves.
bool ledger_export(const char *path, SearchTable searches, bool for_audit, RecordSink sink,
                   Error *error);
