// The audit of one job, for audit.c.
#pragma once

#include "server/audit/audit.h"

// A finding as it was stored.
typedef struct {
    Point at;
    Key entry, list; // digests
    bool is_factor, is_conclusion;
    bool is_seen; // in the hits of a done unit
} StoredFinding;

typedef struct {
    Span *items;
    size_t count, capacity;
} SpanList;

typedef struct {
    Job *job;
    int64_t id;
    AuditCounts *counts;
    void (*report)(const char *fault);

    // What the job's record claims, and what the others come to.
    struct JobClaims {
        bool is_complete;
        u128 canary;
        int64_t units, factors;
    } claimed, found;

    struct {
        StoredFinding *items;
        size_t count, capacity;
    } findings;
    SpanList tails;                 // of rows that a finding ends, in order
    size_t next_finding, next_tail; // the first that the units so far have not passed
    Point reached;                  // by the units so far
    Point last_unfinished;          // the end of the last unit that is not done

    // For a search with `review`: the hits so far of a row that several units share.
    HitList row;
    Random random;

    // Done units in a row, whose canaries are checked together: counting primes is slow.
    struct {
        struct Counted {
            Span span;
            u128 canary;
        } * items;
        size_t count, capacity;
    } run;
} JobAudit;

bool job_audit_finding(JobAudit *audit, const json_t *record, Error *error);
bool job_audit_unit(JobAudit *audit, const json_t *record, Error *error);
bool job_audit_finish(JobAudit *audit, Error *error);
void job_audit_clear(JobAudit *audit);
