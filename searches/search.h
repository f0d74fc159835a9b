// The interface between a search and everything else. Server and worker know searches only by it.
#pragma once

#include <gmp.h>
#include <stdio.h>

#include "common/base/arguments.h"
#include "common/base/random.h"
#include "common/protocol/blob.h"
#include "common/protocol/device.h"
#include "common/protocol/scan.h"
#include "searches/challenge.h"
#include "searches/finding.h"

typedef struct Search Search;
typedef struct Map Map; // searches/map.h

// The numbers N + first, N + first + 1 and so on, which a job searches together.
typedef struct {
    int64_t first, count;
} Window;

// A job as its search opened it. The search's own struct begins with this one. It never changes
// once it is loaded, so threads may share it.
typedef struct {
    const Search *search;
    json_t *spec; // canonical: two ways of asking for the same job give the same text
    Text title;
    Span line;                // all its candidates; never an empty span
    double ghz_days_per_work; // GIMPS's credit, or 0 where that is not a constant
    Window window;            // of count 0, unless status is to give each offset's smallest factor
    Blob input;               // if the spec names one. Title and line wait for job_load then
    unsigned shares;          // the owners it has beside its first; atomic
} Job;

// A search's tables and buffers on one device. One thread uses it at a time.
typedef struct Scanner Scanner;

// A small job with a published answer, for the self-test.
typedef struct {
    const char *spec;   // JSON
    const char *expect; // factors or other entries that it has, in order, with spaces between
    bool gpu_only;      // too long for a CPU
} KnownJob;

// The hits of a span, for SearchHost.review.
typedef struct {
    Span span;
    const HitList *hits;
    Random *random;        // picks the spot checks, which the worker could not foresee
    bool is_audit;         // no one waits for the answer
    FindingList *findings; // gets what the span's whole rows come to
    size_t spot_checks;    // counts them
} Review;

// The part that the coordinator trusts. It shares no arithmetic with the kernels.
typedef struct {
    // Validates a spec, which may come from a stranger.
    Job *(*open)(const json_t *spec, Error *error);
    void (*close)(Job *job);

    // Optional, for a job with an input: validates that, and completes the job from it.
    bool (*load)(Job *job, Error *error);

    // What a span costs to scan, in Search.work_unit. Above 0 for a job's line; may be an estimate.
    double (*work)(const Job *job, Span span);

    // The end of a prefix of `within` that costs about `work`, and can be expected to have well
    // under RESULT_MAX_HITS hits. The prefix is never empty.
    Point (*cut)(const Job *job, Span within, double work);

    // What a scan of the span must count. It may take seconds, unless a finding can end a row.
    bool (*canary)(const Job *job, Span span, u128 *canary, Error *error);

    // Draws the tags and ringers for a lease. The caller clears the challenge, whatever happens.
    bool (*challenge)(const Job *job, Span span, Random *random, Challenge *challenge,
                      Error *error);

    // Recomputes a hit and adds what it proves. A wrong hit is an ERROR_INPUT.
    bool (*verify)(const Job *job, const Tags *tags, Hit hit, FindingList *findings, Error *error);

    // Optional, for hits that cost as much to recompute as to find. It takes the place of ringers,
    // and `verify` then only settles disputes. It requires exactly the span's hits, makes spot
    // checks, and fails with ERROR_INPUT if anything is wrong. A row that several units share is
    // reviewed once more, whole. Its findings stand only while their units do.
    bool (*review)(const Job *job, Review *review, Error *error);

    // Optional. Lists the other hits in the span that must come with a correct one, and may stop
    // after `most`. Only a lack of memory is a failure.
    bool (*implied)(const Job *job, Hit hit, Span span, size_t most, HitList *hits, Error *error);

    // Optional, for results that rest on many units. `milestone` gives the first such point past
    // `after`. Once the line is done up to there, `conclude` gets the hits that its row had so far.
    bool (*milestone)(const Job *job, Point after, Point *milestone);
    bool (*conclude)(const Job *job, Point milestone, const HitList *hits, FindingList *findings,
                     Error *error);
} SearchHost;

// The part that does the work, on the CPU or on a GPU with the same tallies.
typedef struct {
    Scanner *(*open)(const Device *device, Error *error);
    void (*close)(Scanner *scanner);

    // Fills an empty tally, which the caller clears whatever happens.
    ScanStatus (*scan)(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                       Tally *tally, Error *error);

    // Whether this device has one of `kernels`.
    bool (*has_kernel)(const Scanner *scanner, const char *kernel);

    // Optional, for `divvy devices`: a JSON string that says which kernel runs where.
    json_t *(*choices)(const Scanner *scanner);

    const char *const *kernels; // the values for ScanOptions.kernel; ends with NULL
    const KnownJob *known;      // ends with a NULL spec
} SearchScan;

// One of a search's lists of findings, in words.
typedef struct {
    const char *name, *noun;
    void (*print)(FILE *file, const json_t *entry); // a line, or nothing
    bool is_positional; // only its place says what an entry is for, so a part means nothing
} ListForm;

struct Search {
    const char *name;
    const char *usage;     // its arguments
    const char *summary;   // what it finds
    const Option *options; // ends with a NULL name

    // Turns the words after the search's name, and the options, into a spec for `host->open`.
    json_t *(*parse)(const char *const *words, size_t count, const Arguments *arguments,
                     Error *error);

    // In place of `parse`, for a search whose one word is a file. Its spec is {"input": HASH}.
    bool (*read_input)(const char *path, const Arguments *arguments, Blob *input, Error *error);

    // For a search that is not about factors: its lists, which end with a NULL name, and a finding
    // as the columns of a table, for an export.
    const ListForm *lists;
    json_t *(*tabulate)(Point at, const char *list, const json_t *entry);

    // Optional, for `divvy check`. Fails with ERROR_MISSING if `number` is not written as one of
    // this search's, which `number_form` describes.
    bool (*divides)(const char *number, const mpz_t divisor, bool *divides, Error *error);
    const char *number_form;

    // Optional, for the dashboard: the job's line as a grid, for the caller to free.
    Map *(*map)(const Job *job, Error *error);

    const char *work_unit; // "k"
    double first_work;     // a tenth of a second on one core: the unit for an unmeasured worker
    const char *const *bench_specs; // JSON; the jobs that `divvy bench` times. Ends with NULL

    const SearchHost *host;
    const SearchScan *scan;
};

typedef struct {
    const Search *const *items;
    size_t count;
} SearchTable;

const Search *search_find(SearchTable searches, const char *name, Error *error);

// Opens a spec with the search that its "search" key names.
Job *job_open(SearchTable searches, const json_t *spec, Error *error);
Job *job_open_text(SearchTable searches, const char *spec, Error *error);
void job_close(Job *job);       // NULL is fine
Job *job_share(const Job *job); // for one more owner, who closes it too

// Whether its results are checked by SearchHost.review, and have no ringers.
static inline bool job_is_reviewed(const Job *job) {
    return job->search->host->review;
}

// Such a job can only be closed, or given the blob that its spec names. It takes that over.
bool job_lacks_input(const Job *job);
bool job_load(Job *job, Blob *input, Error *error);

// SearchHost.challenge, for a search with `review`.
bool challenge_by_review(const Job *job, Span span, Random *random, Challenge *challenge,
                         Error *error);

// The end of a prefix that costs about half as much as the span. False if it cannot be split.
bool job_halve(const Job *job, Span span, Point *middle);

// Scans a span, splitting it as often as the hit buffer needs, and adds to the tally. Never
// returns SCAN_FULL. Unless it returns SCAN_DONE, the tally is incomplete and must not be used.
ScanStatus job_scan(const Job *job, Scanner *scanner, Span span, const ScanOptions *options,
                    Tally *tally, Error *error);
