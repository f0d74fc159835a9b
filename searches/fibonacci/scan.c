// The Fibonacci search's scanner, which runs the kernels of kernels/fibonacci/, and the jobs that
// the scanner must pass in the self-test.
#include "kernels/fibonacci/fibonacci.h"
#include "searches/fibonacci/fibonacci.h"
#include "searches/progression/progression.h"

static Scanner *open_scanner(const Device *device, Error *error) {
    return progression_scanner_open(fibonacci_open_kernels(device, error), "fibonacci", device,
                                    error);
}

#define SPEC(index, key, range) PROGRESSION_SPEC("fibonacci", index, key, range)

// Together these jobs run every kernel at every width. The factors agree with PARI/GP.
static const KnownJob KNOWN[] = {
    {SPEC("19:38", "bits", "1:12"), "37 113 557 2417 73 149 2221", false},
    {SPEC("109", "k", "14921868e4:14921871e4"), "32529675488417", false},
    {SPEC("127", "k", "2192146869380994e4:2192146869380997e4"), "5568053048227732210073", false},
    {SPEC("167", "k", "588725843920163355e4:588725843920163358e4"), "1966344318693345608565721",
     false},
    {SPEC("193", "k", "264489749231172780823011e4:264489749231172780823014e4"),
     "1020930432032326933976826008497", false},
    {SPEC("251", "k", "4369936320610582076929706015865e4:4369936320610582076929706015868e4"),
     "21937080329465122026187124199656961913", false},
    {NULL, NULL, false},
};

const SearchScan FIBONACCI_SCAN = PROGRESSION_SCAN(open_scanner, KNOWN);
