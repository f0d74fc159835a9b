// Says which candidates of a job over q = 2kp +- 1 can be ringers, and has draw.c draw them.
#include <math.h>

#include "searches/progression/draw.h"
#include "searches/progression/progression.h"

// Up to this many values of k, the coordinator also tests every candidate itself.
enum { SMALL_SPAN = 20000 };

// Near a power of two, and when p is only a few times q's length, neighbouring candidates have
// residues with the same low bits. A tag from such a residue would match far too many of them.
static bool is_common_residue(const Family *family, uint64_t p, u128 q, u128 residue) {
    const unsigned low_bits = 0x7f;
    for (u128 step = (family->below ? 4 : 2) * (u128)p, near = 1; near <= 3; near++) {
        u128 neighbour = q > near * step ? q - near * step : q + near * step;
        if ((family->residue(family, p, neighbour) ^ residue) & low_bits) return false;
    }
    return true;
}

// This test saves over half of the modular powers. Once the loop is unrolled, all its divisions are
// by constants.
static bool has_small_factor(u128 q) {
    static const uint64_t primes[][6] = {
        {13, 17, 19, 23, 29, 31},       {37, 41, 43, 47, 53, 59},
        {61, 67, 71, 73, 79, 83},       {89, 97, 101, 103, 107, 109},
        {113, 127, 131, 137, 139, 149}, {151, 157, 163, 167, 173, 179},
        {181, 191, 193, 197, 199, 211}, {223, 227, 229, 233, 239, 241},
        {251, 257, 263, 269, 271, 277}, {281, 283, 293, 307, 311, 313},
        {317, 331, 337, 347, 349, 353}, {359, 367, 373, 379, 383, 389}};
    if (q < 1000) return false;
    UNROLL
    for (size_t row = 0; row < COUNT_OF(primes); row++) {
        const uint64_t *p = primes[row];
        uint64_t rest = (uint64_t)(q % (u128)(p[0] * p[1] * p[2] * p[3] * p[4] * p[5]));
        if (!(rest % p[0] && rest % p[1] && rest % p[2] && rest % p[3] && rest % p[4] &&
              rest % p[5]))
            return true;
    }
    return false;
}

static bool may_be_ringer(const Job *job, const Challenge *challenge, Hit *ringer) {
    const Family *family = family_of(job);
    const u128 q = family_candidate(family, ringer->at.row, ringer->at.column);
    if (!family_is_open(family, ringer->at.column, q) || has_small_factor(q)) return false;
    const u128 residue = family->residue(family, ringer->at.row, q);
    ringer->value = (uint64_t)residue;
    return challenge_has_room(challenge, ringer->value) && prime_test(q) &&
           !is_common_residue(family, ringer->at.row, q, residue);
}

static bool is_divisor(const Job *job, Point at) {
    const Family *family = family_of(job);
    const u128 q = family_candidate(family, at.row, at.column);
    return family_is_open(family, at.column, q) && !family->residue(family, at.row, q);
}

bool progression_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                           Error *error) {
    static const RingerTests tests = {may_be_ringer, is_divisor, SMALL_SPAN};
    RowList rows = {0};
    RowWalk walk = rows_begin(job, span);
    bool ok = true;
    for (Row row; ok && rows_next(&walk, &row);)
        ok = row_list_add(
            &rows, row, log((double)family_candidate(family_of(job), row.p, row.k_end - 1)), error);
    rows_clear(&walk);
    *challenge = challenge_begin(rows.primes);
    ok = ok && draw_challenge(job, &rows, &tests, random, challenge, error);
    row_list_clear(&rows);
    return ok;
}
