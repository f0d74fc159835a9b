// What a search over q = 2kp +- 1 is made from. It supplies a Family and its kernels.
//
//     family.h    what a search says about its numbers
//     job.h       the job: spec.c reads it, and rows.c walks, measures and cuts it
//     host.c      the canary, checking hits and proving primes; on GMP
//     ringers.c   drawing a lease's ringers
//     scanner.c   plans sweeps, with the kernel and depth that tuning.c finds best
//     sweep.h     a sweep; cpu.c and gpu.cu sieve one, and hand the survivors to a kernel
//     powers.h    the kernels for 2^p +- 1
#pragma once

#include "kernels/progression/sweep.h"
#include "searches/progression/job.h"
#include "searches/progression/map.h"

bool progression_canary(const Job *job, Span span, u128 *total, Error *error);
bool progression_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                           Error *error);
extern const SearchRingers PROGRESSION_RINGERS;
extern const SearchProofs PROGRESSION_PROOFS;

#define PROGRESSION_JOBS(open_job)                                                                 \
    {                                                                                              \
        .open = (open_job), .close = progression_close, .work = progression_work,                  \
        .cut = progression_cut, .canary = progression_canary,                                      \
    }

// Takes over the sweeper, which may be the NULL of a failed opening. Searches that give the same
// `kernels_name` share their timings.
Scanner *progression_scanner_open(Sweeper *sweeper, const char *kernels_name, const Device *device,
                                  Error *error);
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

// For `divvy check`. Reads p from a name such as M67, or fails with ERROR_MISSING if the name does
// not begin with the family's letter. p may be composite, and of any size.
bool progression_read_name(const Family *family, const char *name, mpz_t p, Error *error);
