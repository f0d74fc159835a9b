// The Mersenne search's scanner, which runs the kernels of kernels/powers/, and the jobs that the
// scanner must pass in the self-test.
#include "kernels/powers/powers.h"
#include "searches/mersenne/mersenne.h"
#include "searches/progression/progression.h"

static Scanner *open_scanner(const Device *device, Error *error) {
    return progression_scanner_open(powers_open_kernels(device, error), "powers", device, error);
}

#define SPEC(exponent, key, range) PROGRESSION_SPEC("mersenne", exponent, key, range)

// Together these jobs run every kernel at every width. The factors for exponents of up to eight
// digits were found by GIMPS's volunteers and the Cunningham project.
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
    // This job is long enough for the large primes to join the sieve.
    {SPEC("55068203", "k", "2706e9:2712e9"), "298427651917591754167", true},
    {NULL, NULL, false},
};

const SearchScan MERSENNE_SCAN = PROGRESSION_SCAN(open_scanner, KNOWN);
