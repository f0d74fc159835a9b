// Finding a result's peers, settling their differences, and reviewing the rows that they share.
#include "server/rules/cross_check.h"

#include <stdlib.h>

#include "common/base/list.h"
#include "server/rules/trust.h"

// Only this many of the results in doubt are compared, the latest first. Each may cost two
// recomputed hits.
enum { MOST_DOUBTED = 8 };

static void add_peer(const JobProgress *progress, CrossCheck *cross_check, Peer peer) {
    Error error;
    peer.span = span_overlap(peer.span, peer.run.span);
    ledger_lease_hits(progress->ledger, peer.run.lease, peer.span, &peer.hits);
    if (LIST_PUSH(cross_check, peer)) return;
    hits_clear(&peer.hits);
    error_set(&error, ERROR_SYSTEM, "out of memory");
    ledger_fail(progress->ledger, &error);
}

static bool is_done(const JobProgress *progress, Span span) {
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &span, &unit);)
        if (unit.state != UNIT_DONE) return false;
    return true;
}

// Adds the results that hold the rest of a row, if all of that is done.
static void add_neighbours(const JobProgress *progress, Span span, uint64_t row,
                           CrossCheck *cross_check) {
    const Span whole = span_of_row(row);
    const Span sides[] = {span_overlap(whole, (Span){whole.begin, span.begin}),
                          span_overlap(whole, (Span){span.end, whole.end})};
    if (!is_done(progress, sides[0]) || !is_done(progress, sides[1])) return;
    for (const Span *side = sides; side < sides + COUNT_OF(sides); side++) {
        Span rest = *side;
        AcceptedResult run;
        for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);)
            if (ledger_run_find(progress->ledger, unit.lease, &run))
                add_peer(progress, cross_check,
                         (Peer){.run = run, .kind = PEER_NEIGHBOUR, .span = *side});
    }
}

static void find_peers(const JobProgress *progress, const LeaseRecord *lease, Span span,
                       CrossCheck *cross_check) {
    AcceptedResult run = {.lease = INT64_MAX};
    while (cross_check->count < MOST_DOUBTED &&
           ledger_run_doubted(progress->ledger, progress->id, span, run.lease, &run))
        add_peer(progress, cross_check, (Peer){.run = run, .kind = PEER_DOUBTED, .span = span});
    if (lease->first_run && ledger_run_find(progress->ledger, lease->first_run, &run)) {
        add_peer(progress, cross_check, (Peer){.run = run, .kind = PEER_FIRST_RUN, .span = span});
        return;
    }
    if (span.begin.column) add_neighbours(progress, span, span.begin.row, cross_check);
    if (span.end.column && (!span.begin.column || span.end.row != span.begin.row))
        add_neighbours(progress, span, span.end.row, cross_check);
}

bool cross_check_gather(Coordinator *coordinator, JobProgress *progress, const LeaseRecord *lease,
                        Span span, const Judgement *judgement, CrossCheck *cross_check) {
    if (span_is_empty(span)) return true;
    for (const Peer *peer = cross_check->items; peer < cross_check->items + cross_check->count;
         peer++)
        if (peer->is_false)
            trust_convict(
                coordinator, progress, &peer->run,
                text_of("it gave a false value in job %lld", (long long)progress->id).text);
    if (judgement->fault.kind) return true;
    CrossCheck now = {0};
    find_peers(progress, lease, span, &now);
    bool is_same = now.count == cross_check->count;
    for (size_t i = 0; is_same && i < now.count; i++)
        is_same = now.items[i].run.lease == cross_check->items[i].run.lease &&
                  now.items[i].kind == cross_check->items[i].kind;
    cross_check_clear(is_same ? &now : cross_check);
    if (!is_same) *cross_check = now;
    return is_same;
}

// Sets `*fault` if the hit is false. Returns false only if the checking itself failed.
static bool recompute(const Job *job, Hit hit, Error *fault, Error *error) {
    bool is_true = job->search->review->recompute(job, hit, error);
    if (!is_true && error->kind == ERROR_INPUT) *fault = *error;
    return is_true || error->kind == ERROR_INPUT;
}

// Recomputes the hits on which the result and its rival differ, in order, until one is false.
static bool arbitrate(const Job *job, const HitList *hits, Peer *rival, Error *fault,
                      Error *error) {
    Error theirs = {0};
    size_t i = 0, j = 0;
    for (bool ok = true;
         (i < hits->count || j < rival->hits.count) && !fault->kind && !theirs.kind;) {
        int order = i == hits->count ? 1
                    : j == rival->hits.count
                        ? -1
                        : point_compare(hits->items[i].at, rival->hits.items[j].at);
        bool differ = order || hits->items[i].value != rival->hits.items[j].value;
        if (differ && order <= 0 && span_holds(rival->span, hits->items[i].at))
            ok = recompute(job, hits->items[i], fault, error);
        if (differ && order >= 0) ok = ok && recompute(job, rival->hits.items[j], &theirs, error);
        if (!ok) return false;
        i += order <= 0, j += order >= 0;
    }
    rival->is_false = theirs.kind;
    return true;
}

static bool add_row(HitList *joined, const HitList *hits, uint64_t row, Error *error) {
    for (const Hit *hit = hits->items; hit < hits->items + hits->count; hit++)
        if (hit->at.row == row && !hits_add(joined, *hit, error)) return false;
    return true;
}

static bool join_row(CrossCheck *cross_check, const Job *job, uint64_t row, const HitList *hits,
                     Random *random, Error *error) {
    HitList joined = {0};
    bool ok = true, has_neighbours = false;
    for (const Peer *peer = cross_check->items;
         ok && peer < cross_check->items + cross_check->count; peer++) {
        if (peer->kind != PEER_NEIGHBOUR || peer->span.begin.row != row) continue;
        has_neighbours = true;
        ok = add_row(&joined, &peer->hits, row, error);
    }
    ok = ok && add_row(&joined, hits, row, error);
    hits_sort(&joined);
    bool was_sound = !cross_check->rows.fault.kind;
    if (ok && has_neighbours && was_sound) {
        ok = judge_hits(job, &(Claim){.span = span_of_row(row), .hits = &joined, .random = random},
                        &cross_check->rows, error);
        cross_check->last_row = row;
    }
    hits_clear(&joined);
    return ok;
}

bool cross_check_examine(CrossCheck *cross_check, const Job *job, Span span, const HitList *hits,
                         Random *random, Judgement *judgement, Error *error) {
    Error *fault = &judgement->fault;
    bool is_in_doubt = false;
    for (Peer *peer = cross_check->items; peer < cross_check->items + cross_check->count; peer++) {
        is_in_doubt |= peer->kind == PEER_DOUBTED;
        if (peer->kind != PEER_NEIGHBOUR && !arbitrate(job, hits, peer, fault, error)) return false;
    }
    // A device that makes the same mistakes each time agrees with itself, and its rows would be
    // withdrawn for ever. So one more hit is recomputed.
    if (is_in_doubt && hits->count && !fault->kind &&
        !recompute(job, hits->items[random_below(random, hits->count)], fault, error))
        return false;
    return fault->kind || (join_row(cross_check, job, span.begin.row, hits, random, error) &&
                           (span.end.row == span.begin.row ||
                            join_row(cross_check, job, span.end.row, hits, random, error)));
}

void cross_check_conclude(Coordinator *coordinator, JobProgress *progress,
                          const CrossCheck *cross_check) {
    progress_add_provisional(progress, &cross_check->rows.provisional);
    progress->totals.ringers_found += (int64_t)cross_check->rows.tests;
    if (!cross_check->rows.fault.kind) return;
    log_line(&coordinator->config.log, LOG_WARNING, "job %lld: %s; its units are open again",
             (long long)progress->id, cross_check->rows.fault.message);
    Span rest = span_of_row(cross_check->last_row);
    AcceptedResult run;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);)
        if (unit.state == UNIT_DONE && ledger_run_find(progress->ledger, unit.lease, &run))
            progress_withdraw(progress, &run, WITHDRAWN_IN_DOUBT);
}

void cross_check_clear(CrossCheck *cross_check) {
    for (size_t i = 0; i < cross_check->count; i++) hits_clear(&cross_check->items[i].hits);
    free(cross_check->items);
    judgement_clear(&cross_check->rows);
    *cross_check = (CrossCheck){0};
}
