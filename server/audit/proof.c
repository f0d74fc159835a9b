// Counting a unit's chance matches, and bounding the work behind them.
//
// A unit's count is a Poisson variable, and each of its matches stands for the unit's work divided
// by the number expected. So many small units cannot vouch for a large one. The sum of those
// weighted counts is treated as one Poisson count with the same relative variance, which is the
// gamma method of Fay and Feuer (1997).
#include "server/audit/proof.h"

#include <math.h>

#include "searches/matches.h"

// A correct scan need not test a composite, so a match at one proves nothing and is left out.
static bool count_matches(const AuditedUnit *unit, ChanceMatches *matches, Error *error) {
    const HitList *hits = &unit->tally->hits;
    Tally primes = {.canary = unit->tally->canary};
    bool ok = true;
    for (size_t i = 0; ok && unit->is_sound && i < hits->count; i++)
        if (unit->job->search->ringers->is_always_tested(unit->job, hits->items[i].at))
            ok = hits_add(&primes.hits, hits->items[i], error);
    *matches = matches_by_chance(unit->job, unit->span, unit->tags, &primes, unit->ringers);
    tally_clear(&primes);
    return ok;
}

bool work_proof_of(WorkProof *proof, const AuditedUnit *unit, Error *error) {
    ChanceMatches matches;
    if (!count_matches(unit, &matches, error)) return false;
    *proof = (WorkProof){.work = job_work(unit->job, unit->span)};
    if (matches.expected <= 0) return true;
    double work_per_match = proof->work / matches.expected;
    proof->found = fmax(matches.found, 0), proof->expected = matches.expected;
    proof->countable = proof->work;
    proof->shown = proof->found * work_per_match;
    proof->variance = proof->shown * work_per_match;
    return true;
}

void work_proof_add(WorkProof *total, const WorkProof *part) {
    total->found += part->found, total->expected += part->expected;
    total->work += part->work, total->countable += part->countable;
    total->shown += part->shown, total->variance += part->variance;
}

// The lower limit of a Poisson mean is a quantile of the gamma distribution. This is Wilson and
// Hilferty's approximation of it, which errs low for small counts.
double work_proof_share(const WorkProof *proof) {
    const double deviations = 2.326; // A normal variable passes this one time in 100.
    if (proof->variance <= 0) return 0;
    double count = proof->shown * proof->shown / proof->variance;
    double root = fmax(1 - 1 / (9 * count) - deviations / (3 * sqrt(count)), 0);
    return fmin(proof->shown * pow(root, 3), proof->countable) / proof->work;
}

double work_proof_shortfall(const WorkProof *proof) {
    return proof->expected > 0 ? (proof->expected - proof->found) / sqrt(proof->expected) : 0;
}
