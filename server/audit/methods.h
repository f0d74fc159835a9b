// The steps of a job's audit that differ between ringers and review, and the helpers that they
// share.
#pragma once

#include "searches/judge.h"
#include "server/audit/job.h"

typedef struct {
    // Checks a stored finding by itself, and adds it to the audit's list.
    bool (*take_finding)(JobAudit *audit, StoredFinding stored, const json_t *record, Error *error);

    // Judges a done unit's hits, and requires that what they prove is among the stored findings.
    bool (*judge_unit)(JobAudit *audit, Claim claim, Judgement *judgement, Error *error);

    // Checks a stored finding against the unit that holds it, once that unit has been judged.
    void (*pass_finding)(JobAudit *audit, const StoredFinding *stored, Span unit, bool is_done);

    void (*finish)(JobAudit *audit); // It is called after the last unit, and may be NULL.
} AuditMethod;

extern const AuditMethod AUDIT_OF_RINGERS, AUDIT_OF_REVIEWS;

// findings.c

void job_audit_fault(JobAudit *audit, const char *format, ...) PRINTF_LIKE(2, 3);
bool job_audit_digest(const json_t *entry, Key *digest, Error *error);

// Looks for a unit's finding among the stored ones, from `*next` on, and moves `*next` up to it.
// Returns NULL if it is not there.
StoredFinding *job_audit_find(JobAudit *audit, const Finding *found, size_t *next);

// canaries.c checks a run when the next span does not continue it, and at its end.
bool canary_run_add(JobAudit *audit, CanaryRun *run, const Job *job, Span span, u128 canary,
                    Error *error);
bool canary_run_end(JobAudit *audit, CanaryRun *run, Error *error);

// What follows is in reuse.c.

// Adds a result that the job relies on. `*donor` is NULL if the job has no right to, which is a
// fault.
bool reuse_audit_add(JobAudit *audit, SearchTable searches, const json_t *record, Span span,
                     const Donor **donor, Error *error);

// Matches the factors among a donor's hits with those that the job lists.
bool reuse_audit_hits(JobAudit *audit, const Donor *donor, const HitList *hits, Error *error);

// Requires the donors to have searched all of the job's candidates in a covered unit.
bool reuse_audit_covered(JobAudit *audit, Span span, Error *error);
void reuse_audit_pass(JobAudit *audit, Point end); // It forgets the donors that end by then.
void reuse_audit_clear(JobAudit *audit);

// Says whether the job may leave a factor out, because it keeps a smaller one at the same place.
bool job_audit_has_smaller(JobAudit *audit, Point at);
