// The two ways in which a result can be checked, each as a table of functions.
//
// With ringers (ringers.c), a lease hides secret candidates that the result must report, and the
// coordinator recomputes every hit. That suits a search whose hits are cheap to check. With a
// review (review.c), a hit costs as much to check as to find, so the coordinator recomputes a few,
// which it picks after the result has come in.
#pragma once

#include "searches/challenge.h"
#include "searches/finding.h"

typedef struct Job Job;

// What a result claims about a span, and what it is checked with.
typedef struct {
    Span span;
    const Tags *tags;
    const HitList *hits;
    Random *random; // This picks the spot checks, so the worker must not be able to foresee it.
    bool is_audit;  // No worker waits for the answer, so more spot checks may be made.
    bool is_from_stranger; // Every part of the span must risk a spot check, whatever that costs.
} Claim;

// What checking a claim showed. Zero it to start, and clear it with judgement_clear.
typedef struct {
    Error fault;  // The first thing that is wrong. Its kind is ERROR_NONE if nothing is.
    size_t tests; // How many ringers the span holds, or how many spot checks were made.

    // These findings were recomputed, so they are true even if the rest of the result is false.
    FindingList findings;

    // These rest on spot checks, and stand only for as long as the result does.
    FindingList provisional;
} Judgement;

// What a search supplies if it is checked by ringers.
typedef struct {
    // Draws the tags and ringers for a lease of the span.
    bool (*draw)(const Job *job, Span span, Random *random, Challenge *challenge, Error *error);

    // Recomputes a hit, and adds the findings that it proves. A wrong hit is an ERROR_INPUT.
    bool (*verify)(const Job *job, const Tags *tags, Hit hit, FindingList *findings, Error *error);

    // Says whether every correct scan tests the candidate at a point that `verify` has passed. A
    // composite is not such a candidate, since a sieve may remove it.
    bool (*is_always_tested)(const Job *job, Point at);

    // Returns about how many candidates of the span are always tested, given the span's canary.
    // Returns 0 if their residues are not spread evenly enough to foresee how many match `tags`.
    double (*count_tested)(const Job *job, Span span, const Tags *tags, u128 canary);
} SearchRingers;

// What a search supplies if it is checked by review. Both functions fail with ERROR_INPUT if the
// hits are wrong.
typedef struct {
    // Requires exactly the hits that the span must have, and makes spot checks, which it counts in
    // the judgement. It adds the provisional findings of the span's whole rows. A row that several
    // units share is reviewed once more when all of it is done.
    bool (*check)(const Job *job, const Claim *claim, Judgement *judgement, Error *error);

    // Recomputes one hit, to settle a dispute between two results.
    bool (*recompute)(const Job *job, Hit hit, Error *error);
} SearchReview;

typedef enum { CHECK_KIND_RINGERS, CHECK_KIND_REVIEW, CHECK_KIND_COUNT } CheckKind;

typedef struct {
    CheckKind kind;                    // The server keeps tables of its own under this index.
    const char *test_noun, *test_verb; // These make "15 ringers found" or "3 spot checks passed".

    bool (*challenge)(const Job *job, Span span, Random *random, Challenge *challenge,
                      Error *error);

    // Adds to the judgement what the hits show. Returns false only if the checking itself failed.
    bool (*judge_hits)(const Job *job, const Claim *claim, Judgement *judgement, Error *error);
} CheckMethod;

extern const CheckMethod CHECK_BY_RINGERS, CHECK_BY_REVIEW;
