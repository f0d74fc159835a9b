// What a result does to the trust in workers: failures, proofs that a result was false, quarantine
// and parking.
// docs/trust.md gives the reasons. Call these functions inside the result's transaction.
#pragma once

#include "server/rules/job_progress.h"
#include "server/rules/state.h"

// Says whether a result lists every factor that is already known in its span.
bool trust_has_known_factors(const JobProgress *progress, const Job *scan, Span span,
                             const FindingList *findings);

// A new factor inside a done unit proves that unit's result false. This withdraws each such result
// and quarantines its source. Call it before the findings are added.
void trust_expose(Coordinator *coordinator, JobProgress *progress, const FindingList *findings);

// Does the same to the results that job `id` could rely on in a span, in whichever job they are.
// Call it with no JobProgress open.
void trust_expose_donors(Coordinator *coordinator, const Job *job, int64_t id, Span span,
                         const FindingList *findings);

// Withdraws a result that is proved false, if it still stands, and quarantines its source, whose
// other unconfirmed work is then reopened too.
void trust_convict(Coordinator *coordinator, JobProgress *progress, const AcceptedResult *run,
                   const char *why);

// A failure is a wrong result, or else a device's own report that it broke down.
void trust_note_failure(Coordinator *coordinator, JobProgress *progress, const LeaseRecord *lease,
                        bool is_wrong);
