// Draws the ringers for a lease of a job over q = 2kp +- 1. A ringer is a prime candidate that the
// coordinator picks in secret. The low bits of its residue become one of the lease's tags, so an
// honest scan must report it.
#include <math.h>
#include <stdlib.h>

#include "common/base/list.h"
#include "searches/progression/progression.h"

enum {
    // Up to this many values of k, the coordinator also tests every candidate itself.
    SMALL_SPAN = 20000,
    // Filling all 15 slots takes about 3,000 draws, since one k in 50 gives a prime. Some spans can
    // never fill them all, so the draws are limited.
    MAX_DRAWS = 30000,
    // Small k holds few of the candidates but most of the factors, so this many ringers are drawn
    // evenly in log k.
    LOG_RINGERS = 4,
};

typedef struct {
    Row row;
    u128 before; // The rows before this one have this many values of k.
} CountedRow;

// The rows of a span. `size` counts all their values of k.
typedef struct {
    CountedRow *items;
    size_t count, capacity;
    const Family *family;
    u128 size;
    double primes; // About how many of the candidates are prime.
} RowList;

static bool list_rows(const Job *job, Span span, RowList *rows, Error *error) {
    RowWalk walk = rows_begin(job, span);
    bool ok = true;
    for (Row row; ok && rows_next(&walk, &row);) {
        ok = LIST_PUSH(rows, ((CountedRow){row, rows->size})) || FAIL_MEMORY(error);
        rows->size += row.k_end - row.k_begin;
        // An odd number is prime with chance 2 / ln q, and half of those primes are in open
        // classes.
        double last = (double)family_candidate(rows->family, row.p, row.k_end - 1);
        rows->primes += (double)(row.k_end - row.k_begin) / log(last);
    }
    rows_clear(&walk);
    return ok;
}

static Point draw_evenly(const RowList *rows, Random *random) {
    u128 drawn = random_below(random, rows->size);
    size_t low = 0, high = rows->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(rows->items[middle].before <= drawn ? &low : &high) = middle;
    }
    const CountedRow *counted = &rows->items[low];
    return (Point){counted->row.p, counted->row.k_begin + (drawn - counted->before)};
}

static Point draw_by_log(const RowList *rows, Random *random) {
    Row row = rows->items[random_below(random, rows->count)].row;
    return (Point){row.p, random_by_log(random, row.k_begin, row.k_end)};
}

static bool starts_low(const RowList *rows) {
    Row last = rows->items[rows->count - 1].row;
    return rows->count > 1 || last.k_end / 4 > last.k_begin;
}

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

static bool draw_ringers(const RowList *rows, Random *random, Challenge *challenge, Error *error) {
    u128 draws = rows->size < MAX_DRAWS / 8 ? 8 * rows->size : MAX_DRAWS;
    for (u128 draw = 0; draw < draws && !challenge_is_full(challenge); draw++) {
        bool by_log =
            starts_low(rows) && challenge->ringers.count < LOG_RINGERS && draw < draws / 4;
        Point at = (by_log ? draw_by_log : draw_evenly)(rows, random);
        u128 q = family_candidate(rows->family, at.row, at.column);
        if (!family_is_open(rows->family, at.column, q) || has_small_factor(q)) continue;
        u128 residue = rows->family->residue(rows->family, at.row, q);
        if (challenge_has_room(challenge, (uint64_t)residue) && prime_test(q) &&
            !is_common_residue(rows->family, at.row, q, residue) &&
            !challenge_add(challenge, (Hit){at, (uint64_t)residue}, error))
            return false;
    }
    return true;
}

// Makes a ringer of every factor in the span.
static bool recompute(const RowList *rows, Challenge *challenge, Error *error) {
    for (size_t i = 0; i < rows->count; i++) {
        Row row = rows->items[i].row;
        for (u128 k = row.k_begin; k < row.k_end; k++) {
            u128 q = family_candidate(rows->family, row.p, k);
            if (family_is_open(rows->family, k, q) &&
                !rows->family->residue(rows->family, row.p, q) &&
                !challenge_add(challenge, (Hit){{row.p, k}, 0}, error))
                return false;
        }
    }
    return true;
}

bool progression_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                           Error *error) {
    RowList rows = {.family = family_of(job)};
    bool ok = list_rows(job, span, &rows, error);
    *challenge = challenge_begin(rows.primes);
    if (ok && rows.count) ok = draw_ringers(&rows, random, challenge, error);
    challenge->exhaustive = rows.size <= SMALL_SPAN;
    if (ok && challenge->exhaustive) ok = recompute(&rows, challenge, error);
    hits_sort(&challenge->ringers);
    free(rows.items);
    return ok;
}
