// A result on its way through the coordinator, and the rules that depend on how it is checked.
#pragma once

#include "searches/matches.h"
#include "server/rules/cross_check.h"

typedef struct ResultRules ResultRules;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are only a few of these
typedef struct {
    int64_t account;
    const Result *result;
    Key digest; // The digest tells a repeat of the result from a changed one.
    LeaseRecord lease;
    Job *job;   // The worker scanned this job.
    Job *owner; // The lease belongs to this job, which is the same unless the lease has its own
                // scan.
    const ResultRules *rules;
    Span span;        // This is the part of the lease that the result covers.
    bool is_late;     // Its lease had ended before it came.
    bool is_too_late; // Its lease had ended, and its span was done, when it came in.
    bool is_unjudged; // It was too late, or its worker was quarantined, so it was not checked.
    Judgement judgement;
    ChanceMatches matches;
    Random random; // This picks the spot checks.
    CrossCheck cross_check;
    Reviewing reviewing;
} Submission;

// How well a span was put to tests that the worker could not avoid.
typedef enum {
    PROOF_NONE,    // It had no test at all.
    PROOF_SLIGHT,  // It is believed only if it is a whole lease, since its worker did not choose
                   // that.
    PROOF_PARTIAL, // That is enough from the operator, who is trusted not to choose where to stop.
    PROOF_MOST,    // A volunteer's span counts until a second run confirms it or the job ends.
    PROOF_FULL,    // It was tested as well as a whole unit is.
} Proof;

// There is one such table for ringers and one for review. A function that is NULL has nothing to
// do.
struct ResultRules {
    bool
        checks_late_hits; // Hits are cheap to check, and may hold a factor that others have missed.

    // These are called outside the lock, before the result is judged and after it is recorded.
    bool (*begin)(Coordinator *coordinator, Submission *submission, Error *error);
    void (*end)(Coordinator *coordinator, const Submission *submission);

    // Is called outside the lock, once the result has been judged and has no fault.
    void (*note_matches)(Submission *submission);

    Proof (*proof)(const Submission *submission);

    // Is called inside the transaction, before the outcome is decided. It compares the result with
    // others, or returns false if cross_check_examine must first do that outside the lock.
    bool (*is_ready)(Coordinator *coordinator, JobProgress *progress, Submission *submission);

    // Is called outside the lock, to fit a second run's challenge to its first run.
    void (*follow)(const Job *job, const FirstRun *first, Random *random, Challenge *challenge);

    // Is called inside the transaction, to learn how large the job's units may be.
    void (*note_size)(const JobProgress *progress, const Submission *submission);
};

const ResultRules *result_rules(const Job *job);
