// Picks the points at which a lease's ringers are sought (see draw.h).
#include "searches/progression/draw.h"

#include <stdlib.h>

#include "common/base/list.h"

enum {
    // Filling all 15 slots takes about 3,000 draws if one k in 50 gives a prime, and three times as
    // many for the widest candidates. Some spans can never fill them all, so the draws are limited.
    MAX_DRAWS = 30000,
    // Small k holds few of the candidates but most of the factors, so this many ringers are drawn
    // evenly in log k.
    LOG_RINGERS = 4,
};

// An odd number is prime with chance 2 / ln q, and half of those primes are in open classes.
bool row_list_add(RowList *rows, Row row, double log_q, Error *error) {
    if (!LIST_PUSH(rows, ((struct CountedRow){row, rows->size}))) return FAIL_MEMORY(error);
    rows->size += row.k_end - row.k_begin;
    rows->primes += (double)(row.k_end - row.k_begin) / log_q;
    return true;
}

void row_list_clear(RowList *rows) {
    free(rows->items);
}

static Point draw_evenly(const RowList *rows, Random *random) {
    u128 drawn = random_below(random, rows->size);
    size_t low = 0, high = rows->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(rows->items[middle].before <= drawn ? &low : &high) = middle;
    }
    const struct CountedRow *counted = &rows->items[low];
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

static bool draw_ringers(const Job *job, const RowList *rows, const RingerTests *tests,
                         Random *random, Challenge *challenge, Error *error) {
    u128 draws = rows->size < MAX_DRAWS / 8 ? 8 * rows->size : MAX_DRAWS;
    for (u128 draw = 0; draw < draws && !challenge_is_full(challenge); draw++) {
        bool by_log =
            starts_low(rows) && challenge->ringers.count < LOG_RINGERS && draw < draws / 4;
        Hit ringer = {.at = (by_log ? draw_by_log : draw_evenly)(rows, random)};
        if (tests->may_be_ringer(job, challenge, &ringer) &&
            !challenge_add(challenge, ringer, error))
            return false;
    }
    return true;
}

// Makes a ringer of every factor in the span.
static bool recompute(const Job *job, const RowList *rows, const RingerTests *tests,
                      Challenge *challenge, Error *error) {
    for (size_t i = 0; i < rows->count; i++) {
        const Row row = rows->items[i].row;
        for (Point at = {row.p, row.k_begin}; at.column < row.k_end; at.column++)
            if (tests->is_divisor(job, at) && !challenge_add(challenge, (Hit){at, 0}, error))
                return false;
    }
    return true;
}

bool draw_challenge(const Job *job, const RowList *rows, const RingerTests *tests, Random *random,
                    Challenge *challenge, Error *error) {
    challenge->exhaustive = rows->size <= tests->small_span;
    bool ok = draw_ringers(job, rows, tests, random, challenge, error) &&
              (!challenge->exhaustive || recompute(job, rows, tests, challenge, error));
    hits_sort(&challenge->ringers);
    return ok;
}
