// The interface between a search and the rest of divvy. The server and the worker know a search
// only through the `Search` at the end of this file, and find it by name in searches/table.c.
//
// Every search opens, measures and cuts jobs (SearchJobs), scans them on a device (SearchScan), and
// picks a way to have its results checked (searches/check_method.h). searches/display.h holds what
// only people need, and searches/extensions.h holds the parts that most searches leave out.
#pragma once

#include "common/protocol/blob.h"
#include "common/protocol/device.h"
#include "common/protocol/scan.h"
#include "searches/check_method.h"
#include "searches/display.h"
#include "searches/extensions.h"

typedef struct Search Search;

// A job that its search has opened. The search's own struct begins with this one. A job never
// changes once it is loaded, so threads may share it.
struct Job {
    const Search *search;
    json_t *spec;    // The spec is canonical: two ways of asking for one job give the same text.
    Text title;      // The job in words, as "M67, bits 1:40".
    Span line;       // The line holds all of the job's candidates, and is never empty.
    Blob input;      // If the spec names an input, the title and line are set by job_load.
    unsigned shares; // This counts the job's owners beyond the first, and changes atomically.

    // A worker is given this spec, which asks for the same scan in words that every release reads.
    // It is NULL for a list, each of whose leases has a spec of its own.
    json_t *scan_spec;

    bool is_again;        // The job takes over no other job's work.
    bool by_level;        // All of its numbers finish one bit level before any begins the next.
    bool stops_at_factor; // A factor ends its row.
    bool skips_factored;  // So does any factor that the ledger has of the row's number.
    bool keeps_smallest;  // It stores only the smallest factor at each place in its window.
};

// How a search opens its jobs, and divides them into units. The coordinator trusts these functions.
typedef struct {
    // Validates a spec, which may come from a stranger.
    Job *(*open)(const json_t *spec, Error *error);
    void (*close)(Job *job);

    // Returns what a span costs to scan, perhaps as an estimate. A job's whole line costs above 0.
    double (*work)(const Job *job, Span span);

    // Returns the end of a prefix of `within` that costs about `work`, and can be expected to have
    // well under RESULT_MAX_HITS hits. The prefix is never empty.
    Point (*cut)(const Job *job, Span within, double work);

    // Works out what a scan of the span must count. This may take seconds, except in a search whose
    // findings can end a row: there it is also called under the ledger's lock.
    bool (*canary)(const Job *job, Span span, u128 *canary, Error *error);
} SearchJobs;

// A search's tables and buffers on one device. One thread uses a scanner at a time.
typedef struct Scanner Scanner;

// A small job with a published answer, for the self-test.
typedef struct {
    const char *spec;   // The job's spec, in JSON.
    const char *expect; // The factors or other entries that it finds, with spaces between.
    bool gpu_only;      // The job would take a CPU too long.
} KnownJob;

// How a search does its work. Every device gives the same tally for the same span and tags.
typedef struct {
    // Says whether the search has kernels for a device. This is NULL if it has them for all.
    bool (*runs_on)(const Device *device);

    Scanner *(*open)(const Device *device, Error *error);
    void (*close)(Scanner *scanner);

    // Fills an empty tally, which the caller clears whatever happens.
    ScanStatus (*scan)(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                       Tally *tally, Error *error);

    // Says whether the scanner's device can run one of `kernels`.
    bool (*has_kernel)(const Scanner *scanner, const char *kernel);

    // Returns a JSON string for `divvy devices` that says which kernel runs where. It may be NULL.
    json_t *(*choices)(const Scanner *scanner);

    const char *const *kernels; // These are the values of ScanOptions.kernel. NULL ends the list.
    const KnownJob *known;      // An entry with a NULL spec ends the list.
} SearchScan;

struct Search {
    const char *name;
    const SearchJobs *jobs;
    const SearchScan *scan;

    // The size of the first unit for a worker whose speed is not known yet. One core does this much
    // work in about a tenth of a second.
    double first_work;

    // The method is &CHECK_BY_RINGERS or &CHECK_BY_REVIEW, and calls the table of the same name.
    const CheckMethod *method;
    const SearchRingers *ringers;
    const SearchReview *review;

    SearchCommand command;
    SearchDisplay display;

    // A search leaves NULL each extension that it does not need.
    const SearchNumbers *numbers;
    const SearchInput *input;
    const SearchWindow *window;
    const SearchProofs *proofs;
    const SearchCoverage *coverage; // A search has both this and `reuse`, or neither.
    const SearchReuse *reuse;
    const SearchLists *lists;

    // The searches that searches/progression/ or searches/wide/ serves describe themselves here.
    const struct Family *family;
    const struct WideFamily *wide_family;
};

typedef struct {
    const Search *const *items;
    size_t count;
} SearchTable;

const Search *search_find(SearchTable searches, const char *name, Error *error);
Text search_names(SearchTable searches); // The names have commas between them.

// Says whether the search has kernels for a device. The second gives the cause and the cure if not.
bool search_runs_on(const Search *search, const Device *device);
bool search_check_device(const Search *search, const Device *device, Error *error);

// These open a spec with the search that its "search" key names. They read the key "again", which
// any search that shares work may have: true, or the number that the ledger gave that run.
Job *job_open(SearchTable searches, const json_t *spec, Error *error);
Job *job_open_text(SearchTable searches, const char *spec, Error *error);

// Each owner of a job closes it, and the last frees it. Closing NULL does nothing.
Job *job_share(const Job *job);
void job_close(Job *job);

// A job that lacks its input can only be closed or loaded. job_load takes over the blob.
bool job_lacks_input(const Job *job);
bool job_load(Job *job, Blob *input, Error *error);

static inline double job_work(const Job *job, Span span) {
    return job->search->jobs->work(job, span);
}

static inline Point job_cut(const Job *job, Span within, double work) {
    return job->search->jobs->cut(job, within, work);
}

static inline bool job_canary(const Job *job, Span span, u128 *canary, Error *error) {
    return job->search->jobs->canary(job, span, canary, error);
}

// Moves a point or a span from one job's line to that of another in the same series.
Point job_convert_point(const Job *from, const Job *to, Point at);
Span job_convert(const Job *from, const Job *to, Span span);

// Says whether a point of a job's line, which is a candidate of some job, is one of this job's.
bool job_has_candidate(const Job *job, Point at);

// Says whether a job may rely on scans of another, in the same series.
bool job_serves(const Job *scan, const Job *job);

// A job has levels if its status counts its numbers at each bit level.
static inline bool job_has_levels(const Job *job) {
    return job->search->lists && (job->by_level || !job->scan_spec);
}

// Draws the challenge for a lease of the span. The caller clears it, whatever happens.
static inline bool job_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                                 Error *error) {
    return job->search->method->challenge(job, span, random, challenge, error);
}

// Returns GIMPS's credit for one unit of work, or 0 if the job earns none or it is not a constant.
static inline double job_ghz_days_per_work(const Job *job) {
    return job->search->display.ghz_days_per_work ? job->search->display.ghz_days_per_work(job) : 0;
}

// Finds the end of a prefix that costs about half as much as the span. Returns false if the span
// cannot be split.
bool job_halve(const Job *job, Span span, Point *middle);

// Scans a span, splitting it as often as the hit buffer needs, and adds to the tally. It never
// returns SCAN_FULL. Unless it returns SCAN_DONE, the tally is incomplete and must not be used.
ScanStatus job_scan(const Job *job, Scanner *scanner, Span span, const ScanOptions *options,
                    Tally *tally, Error *error);
