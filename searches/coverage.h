// The parts of the search interface through which the ledger knows numbers, and not only jobs: what
// has been searched for a number, and what a job has left to do once other work is counted.
// searches/extensions.h includes this file. docs/architecture.md tells how the server uses it.
#pragma once

#include <gmp.h>

#include "common/base/arguments.h"
#include "common/protocol/blob.h"
#include "common/protocol/tally.h"
#include "searches/finding.h"

typedef struct Job Job;
typedef struct Search Search;

// A series is a set of numbers whose jobs can share work: the Mersenne numbers, or the neighbours
// of one tower. Each of its numbers has an index. These are the numbers from `first` to `last`.
typedef struct {
    int64_t series;
    uint64_t first, last;
} NumberRange;

// Returns the id of the series that a text describes.
int64_t series_id(const char *description);

// What a job's own spec says was done elsewhere. A job that is a list says it through SearchLists.
typedef struct {
    // Adds the stretches that are said to have been searched for a number.
    bool (*stretches)(const Job *job, uint64_t index, SpanList *stretches);

    // Returns the i-th known factor and gives its number, or returns NULL past the last.
    const char *(*factor)(const Job *job, size_t i, uint64_t *index);
} SearchImports;

// What has been searched for one number is a list of stretches. A stretch is a span in coordinates
// that are the same for every job: its row is one progression of candidates, of which a number may
// have several, and its columns are places in that progression.
typedef struct {
    // Finds a number by the name that SearchNumbers.name gives. Returns false if no job can have
    // it.
    bool (*locate)(const Search *search, const char *name, NumberRange *number);
    NumberRange (*range)(const Job *job);

    // Writes the indices of the job's numbers from `first` on, in order, and returns how many.
    size_t (*list)(const Job *job, uint64_t first, uint64_t *indices, size_t most);
    json_t *(*name)(const Job *job, uint64_t index); // Any job of the series can name a number.
    uint64_t (*index_of)(const Job *job, const Finding *divisor);

    // Returns the rows of a job's line in which a number can have candidates.
    Span (*rows)(const Search *search, uint64_t index);

    // Adds the stretches that a scan of the job's span searches for a number.
    bool (*stretches)(const Job *job, Span span, uint64_t index, SpanList *stretches);

    // Gives the bound on divisors that an end of a stretch stands for.
    void (*bound)(const Search *search, uint64_t index, Point at, mpz_t bound);

    // Raises `bound`, below which all is taken as searched, as far as the merged stretches carry
    // it.
    void (*deepen)(const Search *search, uint64_t index, const SpanList *stretches, mpz_t bound);

    // Optional: returns the keys that tell a stretch by its row and its k, for a search in which
    // bounds on divisors would not say enough. docs/openapi.yaml lists them under Ranges.
    json_t *(*label)(const Search *search, Span stretch);

    const SearchImports *imports; // This is optional too.
} SearchCoverage;

// A donor is an accepted result, as a job that may rely on it sees it.
typedef struct {
    Job *scan;   // The result is a scan of this job.
    Span span;   // The span is in the coordinates of the job that relies on it.
    u128 canary; // This is the canary of the whole result.
    int64_t lease;
    bool is_own;  // The result was leased for the same job.
    bool is_used; // The planner sets this if its plan rests on the result.
} Donor;

typedef struct {
    Donor *items;
    size_t count, capacity;
} DonorList;

typedef struct {
    Span unit;             // The plan is for a prefix of this open span.
    Span window;           // This is a prefix of the unit, and the two lists are complete for it.
    DonorList *donors;     // The job's own results come first.
    const SpanList *tails; // These parts of rows come after a finding that ends them, in order.
    unsigned level;        // In a job that goes by level, the unit is thought to be at this one.
    double work;           // A lease should have about this much. It is 0 if none is wanted.
} PlanRequest;

typedef enum {
    PLAN_NOTHING, // There is work to do at the front, but no lease was wanted.
    PLAN_WHOLE,   // Lease the span, and have all of the job's candidates in it scanned.
    PLAN_PART,    // Lease the span, with a spec that has only some of those candidates.
    PLAN_COVERED, // The span has nothing left to scan.
    PLAN_LATER,   // The span has nothing left below a higher level.
} PlanKind;

typedef struct {
    Span span;
    PlanKind kind;
    unsigned level; // In a job that goes by level, nothing is left in the span below this one.
    json_t *spec;   // This is set for PLAN_PART. The caller releases it.

    // For PLAN_COVERED, this share of the span's work was done by other jobs. The canary is known
    // unless it would take long to work out.
    u128 canary;
    double reused_share;
    bool has_canary;

    bool wants_more; // A wider window would give a better plan.
} Plan;

// How a job takes over the work of others. The optional members are NULL if they are not needed.
typedef struct {
    bool (*plan)(const Job *job, const PlanRequest *request, Plan *plan, Error *error);

    // Adds the job's own findings for a hit of a donor. The hit is in the donor's coordinates.
    bool (*adopt)(const Job *job, const Job *scan, Hit hit, FindingList *findings, Error *error);

    // Optional: says whether scans of one job can stand in for another's at all.
    bool (*serves)(const Job *scan, const Job *job);

    // Optional: moves a point from one job's line to another's, and keeps points in order.
    Point (*convert)(const Job *from, const Job *to, Point at);

    // Optional: returns the end of a wider window within the unit, or the same end at the limit.
    Point (*widen)(const Job *job, Span unit, Point end);

    // Optional: says whether a point of a job's line is a candidate, given that it is one of some
    // job.
    bool (*is_candidate)(const Job *job, Point at);

    // Needed with PLAN_PART: opens a spec that `plan` wrote, without the checks that a stranger's
    // would need.
    Job *(*open_part)(const Search *search, const json_t *spec, Error *error);
} SearchReuse;

// A number of a list. Its factors are decimal, each with a space before it.
typedef struct {
    uint64_t index;
    unsigned bits; // The list says that the number is searched below 2^bits.
    Slice factors;
} ListedNumber;

// A span that is still to do, and the level below which nothing is left in it.
typedef struct {
    Span span;
    unsigned level;
} PendingSpan;

typedef struct {
    PendingSpan *items;
    size_t count, capacity;
} PendingList;

enum { LEVEL_LEFT = 0, LEVEL_COUNT = 129 };

typedef struct {
    // This many numbers have reached each bit level. A number whose search a finding has ended is
    // counted at LEVEL_LEFT.
    int64_t numbers[LEVEL_COUNT];
    double work_ahead; // The pending spans hold this much work that is below their levels.
} LevelCounts;

// For a search whose job can be a list of numbers. The list is the job's input, and its spec names
// it as "input". In such a search, a number's index is also its row.
typedef struct {
    // Reads a file as a person saved it, or standard input for "-".
    bool (*read)(const Search *search, const char *path, Blob *input, Error *error);

    // `load` completes the job from Job.input, and is quick. `verify` then checks what a stranger
    // could have got wrong, such as the known factors, and may take seconds.
    bool (*load)(Job *job, Error *error);
    bool (*verify)(const Job *job, Error *error);

    // Yields the list's numbers in order. `*cursor` starts as 0.
    bool (*next)(const Job *job, size_t *cursor, ListedNumber *number);

    // Counts the numbers in some whole rows. Both lists are in order, and complete for those rows.
    void (*count_levels)(const Job *job, Span rows, const PendingList *pending,
                         const SpanList *tails, LevelCounts *counts);
} SearchLists;
