// The Mersenne scanner, and the jobs that test it.
#include "kernels/mersenne/kernels.h"
#include "kernels/mersenne/mersenne.h"
#include "kernels/progression/scanner.h"

static Scanner *open_scanner(const Device *device, Error *error) {
    const unsigned open_mod_8 = 1 << 1 | 1 << 7;
#ifdef DIVVY_CUDA
    if (device->is_gpu)
        return progression_scanner_open(mersenne_open_gpu(device, error), open_mod_8, error);
#endif
    return progression_scanner_open(mersenne_open_cpu(device, error), open_mod_8, error);
}

#define SPEC(exponent, key, range)                                                                 \
    "{\"search\": \"mersenne\", \"exponents\": [\"" exponent "\"], \"" key "\": \"" range "\"}"

// Together these reach every kernel at every width. The factors of the eight-digit and smaller
// exponents were found by GIMPS's volunteers and the Cunningham project.
static const KnownJob KNOWN[] = {
    {SPEC("11:30", "bits", "1:20"), "23 89 47 178481 233 1103 2089", false},
    {SPEC("100393", "bits", "1:35"), "1606289 3011791 23038185641", false},
    {SPEC("7027303", "k", "2212e6:2212.2e6"), "31090234297428433", false},
    {SPEC("49635893", "k", "2822192.1e6:2822192.3e6"), "280164061095680036711", false},
    {SPEC("50856937", "k", "1266848678358e6:1266848678358.2e6"), "128856086847576650919450641",
     false},
    {SPEC("51612269", "k", "17856408109488.3e6:17856408109488.5e6"), "1843219477441396918859201743",
     false},
    {SPEC("193", "k", "38166490469288386868.7e6:38166490469288386868.9e6"),
     "14732265321145317331353282383", false},
    {SPEC("131", "k", "39506848973492986208849691746e6:39506848973492986208849691746.2e6"),
     "10350794431055162386718619237468234569", false},
    {SPEC("18446744073708503747", "k", "1:2e5"), "147573952589668029977", false},
    // Long enough for the large primes to join the sieve.
    {SPEC("55068203", "k", "2706e9:2712e9"), "298427651917591754167", true},
    {NULL, NULL, false},
};

static const char *const KERNEL_NAMES[] = {"fp64", "int", NULL};

const SearchScan MERSENNE_SCAN = {
    .open = open_scanner,
    .close = progression_scanner_close,
    .scan = progression_scan,
    .has_kernel = progression_has_kernel,
    .kernels = KERNEL_NAMES,
    .known = KNOWN,
};
