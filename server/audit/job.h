// The state of one job's audit, which audit.c feeds with the job's records.
#pragma once

#include "server/audit/audit.h"

// A finding as it was stored.
typedef struct {
    Point at;
    Key entry, list; // These are digests of the entry and of its list's name.
    bool is_factor, is_conclusion;
    bool is_seen; // A done unit's hits have shown it.
} StoredFinding;

// Consecutive spans of one job, with the canaries that are claimed for them.
typedef struct {
    Job *job;
    struct Counted {
        Span span;
        u128 canary;
    } * items;
    size_t count, capacity;
} CanaryRun;

typedef struct {
    Job *job;
    int64_t id;
    AuditCounts *counts;
    void (*report)(const char *fault);
    UnitSink units;

    // `claimed` is what the job's own record says, and `found` is what its other records add up to.
    struct JobClaims {
        bool is_complete;
        u128 canary;
        int64_t units, factors;
    } claimed, found;

    struct {
        StoredFinding *items;
        size_t count, capacity;
    } findings;
    SpanList tails; // These are the parts of rows after a finding that ends them, in order.
    size_t next_finding, next_tail; // The units so far have not passed these two.
    Point reached;                  // The units so far end here.
    Point last_unfinished;          // The last unit that is not done ends here.

    // In a job that is reviewed, these are the hits so far of a row that several units share.
    HitList row;
    Random random;

    CanaryRun run, donor_run; // These are of the job's units, and of the results that it relies on.

    DonorList donors; // The job relies on these results, and the units so far have not passed them.
    HitList unlisted; // They have these factors of the job's, which it does not list.
    HitList smallest; // In a job that keeps only the smallest factors, these are its own, by place.
} JobAudit;

bool job_audit_finding(JobAudit *audit, const json_t *record, Error *error);
bool job_audit_result(JobAudit *audit, SearchTable searches, const json_t *record, Error *error);
bool job_audit_unit(JobAudit *audit, const json_t *record, Error *error);
bool job_audit_finish(JobAudit *audit, Error *error);
void job_audit_clear(JobAudit *audit);
