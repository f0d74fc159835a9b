// Weighing a result against other results, for a search whose hits are reviewed and not each
// recomputed. Its neighbours complete its rows, and its rivals have covered the same points.
#pragma once

#include "searches/judge.h"
#include "server/rules/job_progress.h"
#include "server/rules/state.h"

typedef struct {
    AcceptedResult run;
    enum { PEER_NEIGHBOUR, PEER_FIRST_RUN, PEER_DOUBTED } kind;
    Span span; // the part that matters
    HitList hits;
    bool is_false; // one of those hits does not recompute
} Peer;

// Zero it to start.
typedef struct {
    Peer *items;
    size_t count, capacity;
    Judgement rows;    // of those that the neighbours complete
    uint64_t last_row; // of them, and so the one at fault if any is
} CrossCheck;

// Inside a transaction. Acts on the last examination, and gathers the cross_check as they are now.
// False if they are others than were examined, and the result may yet stand.
bool cross_check_gather(Coordinator *coordinator, JobProgress *progress, const LeaseRecord *lease,
                        Span span, const Judgement *judgement, CrossCheck *cross_check);

// Outside the lock, since it may take seconds. It sets the judgement's fault if a hit is false.
bool cross_check_examine(CrossCheck *cross_check, const Job *job, Span span, const HitList *hits,
                         Random *random, Judgement *judgement, Error *error);

// Inside a transaction, once the result is credited. Stores what the joined rows prove. If one
// failed, no one knows yet whose part is false, so all of them are withdrawn to be done again.
void cross_check_conclude(Coordinator *coordinator, JobProgress *progress,
                          const CrossCheck *cross_check);

void cross_check_clear(CrossCheck *cross_check);
