// A result on its way through the coordinator, and the rules that depend on how it is checked.
#pragma once

#include "server/rules/cross_check.h"

typedef struct ResultRules ResultRules;

typedef struct {
    int64_t account;
    const Result *result;
    Key digest; // The digest tells a repeat of the result from a changed one.
    LeaseRecord lease;
    Job *job;
    const ResultRules *rules;
    Span span; // This is the part of the lease that the result covers.
    Judgement judgement;
    Random random; // This picks the spot checks.
    CrossCheck cross_check;
    Reviewing reviewing;
} Submission;

// There is one such table for ringers and one for review. A function that is NULL has nothing to
// do.
struct ResultRules {
    // These are called outside the lock, before the result is judged and after it is recorded.
    bool (*begin)(Coordinator *coordinator, Submission *submission, Error *error);
    void (*end)(Coordinator *coordinator, const Submission *submission);

    // Says whether the span was put to at least this many tests that the worker could not avoid.
    bool (*is_tested)(const Submission *submission, size_t least);

    // Is called inside the transaction, before the outcome is decided. It returns false if the
    // result must first be compared with others, by cross_check_examine.
    bool (*is_ready)(Coordinator *coordinator, JobProgress *progress, Submission *submission);

    // Is called inside the transaction, to learn how large the job's units may be.
    void (*note_size)(const JobProgress *progress, const Submission *submission);
};

const ResultRules *result_rules(const Job *job);
