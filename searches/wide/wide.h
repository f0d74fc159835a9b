// The parts from which a search for factors q = k m + 1 of up to 288 bits is made. The Fermat and
// double Mersenne searches each supply a WideFamily, and take everything else from here.
//
// On a job's line, the row is N or P, which gives the multiplier m, and the column is k. Such a job
// has few rows, so it holds a range of k for each, and a list's depths are part of its spec.
//
//     spec.c      reading and checking a job; canonical.c writes its spec and title
//     list.c      reading a list of rows, with their depths and known factors, into a spec
//     line.c      walking, measuring and cutting the line; map.c draws it for the dashboard
//     check.c     the canary, the ringers and the checking of hits, all on GMP
//     numbers.c   what has been searched for a number
//     plan.c      what a job has left to scan, once the work of other jobs is counted
//     scan.c      turning a span into sweeps for kernels/wide/, and their matches into hits
#pragma once

#include "searches/progression/job.h"

enum { WIDE_BITS = 288, WIDE_K_BITS = 64, WIDE_ROWS = WIDE_BITS };

typedef struct WideFamily {
    const char *row_name;           // This is "N" or "P".
    const char *title, *row_prefix; // A title has these before all its rows, and before each.
    const char *row_rule;           // Says which rows there are, in words that follow "it must be".
    bool (*is_row)(uint64_t row);

    // Reads a row as it is typed.
    bool (*read_row)(const char *text, mpz_t row, Error *error);
    bool has_depth_in_k; // A list's column "depth" holds a value of k, and not a number of bits.

    unsigned extra_bits, less; // A row's multiplier m is 2^(row + extra_bits) - less.
    uint64_t open_mod_40;      // These are the residues that a prime factor can have.
    bool has_only_odd_k;
    u128 (*k_end)(uint64_t row); // Optional: from this k on, a candidate is larger than its number.

    // The rows whose candidates can divide a number, and the numbers that a row's can divide.
    Span (*rows)(uint64_t index);
    uint64_t (*first_number)(uint64_t row), (*last_number)(uint64_t row);
    bool (*is_number)(uint64_t index);
    Text (*name)(uint64_t index);
    bool (*read_name)(const char *name, uint64_t *index);

    // Finds the number of which the prime q is a proper factor. Returns false if there is none.
    bool (*number_of)(const mpz_t q, uint64_t *index);
} WideFamily;

typedef struct {
    Job base;
    const WideFamily *family;
    bool by_bits;
    u128 from, to; // The range is of bit levels if `by_bits` is set, and otherwise of k.
    struct {
        bool is_asked;
        u128 depth; // A list says that every k below this has been searched. It may be 0.
    } rows[WIDE_ROWS];
} WideJob;

static inline const WideJob *wide_of(const Job *job) {
    return (const WideJob *)job;
}

// spec.c, canonical.c and list.c
extern const Option WIDE_OPTIONS[];
json_t *wide_parse(const Search *search, const char *const *words, size_t count,
                   const Arguments *arguments, Error *error);
Job *wide_open(const Search *search, const json_t *spec, Error *error);
void wide_close(Job *job);
bool wide_read_row(const WideFamily *family, const char *text, uint64_t *row, Error *error);
bool wide_describe(WideJob *job, json_t *factors); // It sets the specs, the title and the line.
bool wide_list_read(const WideFamily *family, const char *path, json_t *spec, Error *error);

// Reads a known factor, which must be a prime factor of one of the family's numbers.
bool wide_read_factor(const WideFamily *family, const char *text, mpz_t factor, uint64_t *index,
                      Error *error);

// line.c and map.c
void wide_multiplier(const WideFamily *family, uint64_t row, mpz_t m);
void wide_candidate(const WideFamily *family, Point at, mpz_t q);

// Returns the first k above 0 whose candidate is at least `bound`, or 2^65 if that is less.
u128 wide_k_at_bound(const WideFamily *family, uint64_t row, const mpz_t bound);
u128 wide_k_at_level(const WideFamily *family, uint64_t row, unsigned bits);

// Returns the job's range of k in a row, which is empty if the job lacks the row.
Row wide_row(const Job *base, uint64_t row);

// Yields the rows that have candidates in `*rest`, each cut to it, and moves `*rest` past them.
bool wide_next_row(const Job *job, Span *rest, Row *row);
double wide_work(const Job *job, Span span);
Point wide_cut(const Job *job, Span within, double work);
Map *wide_map(const Job *base, Error *error);

// check.c
bool wide_canary(const Job *job, Span span, u128 *total, Error *error);
bool wide_is_prime(const Job *job, Point at);
bool wide_adopt(const Job *job, const Job *scan, Hit hit, FindingList *findings, Error *error);
extern const SearchRingers WIDE_RINGERS;

// numbers.c, plan.c and scan.c
extern const SearchCoverage WIDE_COVERAGE;
extern const SearchReuse WIDE_REUSE;
extern const char *const WIDE_KERNELS[];
Scanner *wide_scanner_open(const Device *device, Error *error);
void wide_scanner_close(Scanner *scanner);
bool wide_has_kernel(const Scanner *scanner, const char *kernel);
ScanStatus wide_scan(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                     Tally *tally, Error *error);

// The members of a Search that are the same for both families. `open_job` calls wide_open.
#define WIDE_SEARCH(open_job, known_jobs)                                                          \
    .jobs = &(const SearchJobs){(open_job), wide_close, wide_work, wide_cut, wide_canary},         \
    .scan = &(const SearchScan){.open = wide_scanner_open,                                         \
                                .close = wide_scanner_close,                                       \
                                .scan = wide_scan,                                                 \
                                .has_kernel = wide_has_kernel,                                     \
                                .kernels = WIDE_KERNELS,                                           \
                                .known = (known_jobs)},                                            \
    .first_work = 3e6, .method = &CHECK_BY_RINGERS, .ringers = &WIDE_RINGERS,                      \
    .coverage = &WIDE_COVERAGE, .reuse = &WIDE_REUSE, .command.options = WIDE_OPTIONS,             \
    .display.work_unit = "k", .display.map = wide_map

#define WIDE_SPEC(search, rows, k)                                                                 \
    "{\"search\": \"" search "\", \"exponents\": [\"" rows "\"], \"k\": \"" k "\"}"
