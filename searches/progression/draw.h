// Draws a lease's ringers from rows of candidates k. A ringer is a prime candidate that the
// coordinator picks in secret. The low bits of its residue become one of the lease's tags, so an
// honest scan must report it. The search says which candidates will do.
#pragma once

#include "searches/progression/job.h"

// The rows of a span. Zero it to start.
typedef struct {
    struct CountedRow {
        Row row;
        u128 before; // The rows before this one have this many values of k.
    } * items;
    size_t count, capacity;
    u128 size;     // This counts all the rows' values of k.
    double primes; // About this many of the candidates are prime, and in open classes.
} RowList;

// `log_q` is the natural logarithm of the row's last candidate.
bool row_list_add(RowList *rows, Row row, double log_q, Error *error);
void row_list_clear(RowList *rows);

typedef struct {
    // Says whether the candidate at `ringer->at` can fill a free slot, and if so sets its value.
    bool (*may_be_ringer)(const Job *job, const Challenge *challenge, Hit *ringer);

    // Says whether every scan must report the candidate with the residue 0.
    bool (*is_divisor)(const Job *job, Point at);

    unsigned small_span; // Up to this many values of k, every divisor is made a ringer too.
} RingerTests;

// Fills a challenge that challenge_begin has returned.
bool draw_challenge(const Job *job, const RowList *rows, const RingerTests *tests, Random *random,
                    Challenge *challenge, Error *error);
