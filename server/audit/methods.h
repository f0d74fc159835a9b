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
