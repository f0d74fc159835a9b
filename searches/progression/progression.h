// The parts from which a search for factors q = 2kp +- 1 is made. The Mersenne, Wagstaff and
// Fibonacci searches each supply a Family and their kernels, and take everything else from here.
//
//     family.h    what a search says about its numbers
//     job.h       the job: spec.c reads it, and line.c walks, measures and cuts it
//     canonical.c writing the job's spec and title, and the specs that workers are given
//     list.h      lists of exponents: reading them from files, and storing them as a job's input
//     numbers.c   what has been searched for a number, and how many numbers are at each bit level
//     plan.c      what a job has left to scan, once the work of other jobs is counted
//     name.c      reading the name of a number, such as M67 or 2^67-1
//     check.c     the canary, checking hits and proving primes, all on GMP
//     ringers.c   which candidates can be ringers; draw.c draws a lease's ringers from them
//     map.c       the dashboard's coverage map
//     powers.c    the arithmetic that the Mersenne and Wagstaff searches share, on GMP
//     scan.c      turning a span into sweeps for kernels/progression/, and their matches into hits
#pragma once

#include "searches/progression/job.h"
#include "searches/progression/list.h"
#include "searches/progression/map.h"

// These are in check.c and ringers.c.
bool progression_canary(const Job *job, Span span, u128 *total, Error *error);
bool progression_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                           Error *error);
extern const SearchRingers PROGRESSION_RINGERS;
extern const SearchProofs PROGRESSION_PROOFS;
bool progression_adopt(const Job *job, const Job *scan, Hit hit, FindingList *findings,
                       Error *error);

// Counts the row's k that are `residue` mod 20, and whose 2kp + sign is prime to 3, 7 and 11.
u128 progression_count_coprime(Row row, int sign, unsigned residue);

// These are in numbers.c and plan.c.
extern const SearchCoverage PROGRESSION_COVERAGE;
extern const SearchReuse PROGRESSION_REUSE;
void progression_count_levels(const Job *job, Span rows, const PendingList *pending,
                              const SpanList *tails, LevelCounts *counts);

// The members of a Search that are the same for every family. `open_job` calls progression_open.
#define PROGRESSION_SEARCH(open_job)                                                               \
    .jobs = &(const SearchJobs){(open_job), progression_close, progression_work, progression_cut,  \
                                progression_canary},                                               \
    .method = &CHECK_BY_RINGERS, .ringers = &PROGRESSION_RINGERS, .proofs = &PROGRESSION_PROOFS,   \
    .coverage = &PROGRESSION_COVERAGE, .reuse = &PROGRESSION_REUSE, .lists = &PROGRESSION_LISTS,   \
    .command.options = PROGRESSION_OPTIONS, .command.parse = progression_parse,                    \
    .display.work_unit = "k", .display.map = progression_map

// The rest, up to PROGRESSION_SCAN, is in scan.c. A Sweeper is a family's kernels on one device,
// and only the scan files see inside it.
struct Sweeper;

// Takes over the sweeper, which may be the NULL of a failed opening. Searches that give the same
// `kernels_name` share their saved timings.
Scanner *progression_scanner_open(struct Sweeper *sweeper, const char *kernels_name,
                                  const Device *device, Error *error);
void progression_scanner_close(Scanner *scanner);
bool progression_has_kernel(const Scanner *scanner, const char *kernel);
json_t *progression_choices(const Scanner *scanner);
ScanStatus progression_scan(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                            Tally *tally, Error *error);
extern const char *const PROGRESSION_KERNELS[];

#define PROGRESSION_SCAN(open_scanner, known_jobs)                                                 \
    {                                                                                              \
        .open = (open_scanner), .close = progression_scanner_close, .scan = progression_scan,      \
        .has_kernel = progression_has_kernel, .choices = progression_choices,                      \
        .kernels = PROGRESSION_KERNELS, .known = (known_jobs),                                     \
    }

#define PROGRESSION_SPEC(search, rows, key, range)                                                 \
    "{\"search\": \"" search "\", \"exponents\": [\"" rows "\"], \"" key "\": \"" range "\"}"

// These are in name.c, and fail with ERROR_MISSING if the name is not one of the family's. The
// first reads p, which may be composite and of any size. The second is for SearchNumbers.name.
bool progression_read_name(const Family *family, const char *name, mpz_t p, Error *error);
char *progression_name(const Family *family, const char *plain, Error *error);

// name.c also reads the p of a job, which is typed as a number or as a name: 67, M(67) or MM7.
bool progression_read_typed(const Family *family, const char *text, mpz_t p, Error *error);
