// Comparing a reviewed result with other results, which are called its peers. A neighbour holds the
// rest of one of its rows, so the row can now be reviewed whole. A rival has covered the same
// points, so any hit on which the two differ is recomputed.
#pragma once

#include "searches/judge.h"
#include "server/rules/job_progress.h"
#include "server/rules/state.h"

typedef struct {
    AcceptedResult run;
    enum { PEER_NEIGHBOUR, PEER_FIRST_RUN, PEER_DOUBTED } kind;
    Span span; // This is the part of the peer's span that is compared or joined.
    HitList hits;
    bool is_false; // One of the peer's hits did not recompute.
} Peer;

// Zero a cross-check to start.
typedef struct {
    Peer *items;
    size_t count, capacity;
    Judgement rows;    // This judges the rows that the neighbours complete.
    uint64_t last_row; // This is the last of those rows, and so the one at fault if any is.
} CrossCheck;

// Call it inside a transaction. It acts on the last examination, and gathers the peers as they are
// now. It returns false if the result may still stand and those peers have not been examined.
bool cross_check_gather(Coordinator *coordinator, JobProgress *progress, const LeaseRecord *lease,
                        Span span, const Judgement *judgement, CrossCheck *cross_check);

// Call it outside the lock, since it may take seconds. It sets the judgement's fault if a hit is
// false.
bool cross_check_examine(CrossCheck *cross_check, const Job *job, Span span, const HitList *hits,
                         Random *random, Judgement *judgement, Error *error);

// Call it inside a transaction, once the result is credited. It stores what the joined rows prove.
// If a row failed, no one knows yet whose part is false, so all of its parts are withdrawn and done
// again.
void cross_check_conclude(Coordinator *coordinator, JobProgress *progress,
                          const CrossCheck *cross_check);

void cross_check_clear(CrossCheck *cross_check);
