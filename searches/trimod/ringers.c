// Draws the ringers for a lease of a trimod job. A ringer is a prime that the coordinator picks in
// secret. The low bits of its residue become one of the lease's tags, so an honest scan must report
// it.
#include <math.h>

#include "common/math/primes.h"
#include "searches/trimod/trimod.h"

enum {
    // Up to this many numbers, the coordinator also tests every prime itself.
    SMALL_SPAN = 1000,
    // Filling all 15 slots takes about 50 primes. Some spans can never fill them all, so the draws
    // are limited, as the lease waits for them.
    MAX_PRIMES = 200,
    MAX_DRAWS = 50 * MAX_PRIMES,
    // Small primes are few but hold most of the factors, so this many ringers are drawn evenly in
    // log p.
    LOG_RINGERS = 4,
};

// A tower is +-10, +-100 or another power of its base modulo far more primes than chance would
// give. A tag made from such a value plus the offset would match all those primes.
static bool is_common_residue(const TrimodJob *job, uint64_t residue) {
    __int128 tower = (__int128)residue - job->offset;
    u128 rest = (u128)GREATER(tower, -tower), base = job->tower.entries[0];
    while (rest > 1 && base > 1 && rest % base == 0) rest /= base;
    return rest <= 1;
}

static bool draw_ringers(const TrimodJob *job, Range rows, Random *random, Challenge *challenge,
                         Error *error) {
    bool starts_low = rows.end / 4 > rows.begin;
    for (unsigned draw = 0, primes = 0;
         draw < MAX_DRAWS && primes < MAX_PRIMES && !challenge_is_full(challenge); draw++) {
        bool by_log =
            starts_low && challenge->ringers.count < LOG_RINGERS && primes < MAX_PRIMES / 4;
        uint64_t p = (uint64_t)(by_log ? random_by_log(random, GREATER(rows.begin, 1), rows.end)
                                       : rows.begin + random_below(random, rows.end - rows.begin));
        if (!prime_test(p)) continue;
        primes++;
        uint64_t residue;
        if (!trimod_residue(job, p, &residue, error)) return false;
        if (challenge_has_room(challenge, residue) && !is_common_residue(job, residue) &&
            !challenge_add(challenge, (Hit){{p, 0}, residue}, error))
            return false;
    }
    return true;
}

// Makes a ringer of every factor in the span. Factors are reported anyway, so these need no tags.
static bool recompute(const TrimodJob *job, Span span, HitList *ringers, Error *error) {
    Range rows = trimod_touched(job, span);
    for (uint64_t p = rows.begin, residue; p < rows.end; p++)
        if (prime_test(p) &&
            !(trimod_residue(job, p, &residue, error) &&
              trimod_add_divisors(job, p, residue, span, SIZE_MAX, ringers, error)))
            return false;
    return true;
}

bool trimod_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                      Error *error) {
    const TrimodJob *self = trimod_of(job);
    Range rows = trimod_counted(self, span);
    *challenge = challenge_begin(trimod_work(job, span));
    challenge->exhaustive = rows.end - rows.begin <= SMALL_SPAN;
    bool ok = (rows.begin == rows.end || draw_ringers(self, rows, random, challenge, error)) &&
              (!challenge->exhaustive || recompute(self, span, &challenge->ringers, error));
    hits_sort(&challenge->ringers);
    return ok;
}
