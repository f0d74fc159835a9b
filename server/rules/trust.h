// What a result does to the standing of workers: failures, quarantine, parking and second runs.
// docs/trust.md gives the reasons. Call these functions inside the result's transaction.
#pragma once

#include "server/rules/job_progress.h"
#include "server/rules/state.h"

// Says whether a result lists every factor that is already known in its span.
bool trust_has_known_factors(const JobProgress *progress, Span span, const FindingList *findings);

// A new factor inside a done unit proves that unit's result false. This withdraws each such result
// and quarantines its source. Call it before the findings are added.
void trust_expose(Coordinator *coordinator, JobProgress *progress, const FindingList *findings);

// Withdraws a result that is proved false, if it still stands, and quarantines its source.
void trust_convict(Coordinator *coordinator, JobProgress *progress, const AcceptedResult *run,
                   const char *why);

void trust_note_failure(Coordinator *coordinator, JobProgress *progress, const LeaseRecord *lease);

// Call it for an accepted result, before that is credited. It may queue a second run.
void trust_note_success(Coordinator *coordinator, const LeaseRecord *lease, Span span);
