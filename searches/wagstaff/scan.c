// The Wagstaff search's scanner, which runs the kernels of kernels/powers/, and the jobs that the
// scanner must pass in the self-test.
#include "kernels/powers/powers.h"
#include "searches/progression/progression.h"
#include "searches/wagstaff/wagstaff.h"

static Scanner *open_scanner(const Device *device, Error *error) {
    return progression_scanner_open(powers_open_kernels(device, error), "powers", device, error);
}

#define SPEC(exponent, key, range) PROGRESSION_SPEC("wagstaff", exponent, key, range)

// Together these jobs run every kernel at every width. The factors for the seven-digit exponents
// are published, and the others agree with PARI/GP.
static const KnownJob KNOWN[] = {
    {SPEC("29:42", "bits", "1:20"), "59 1777 83", false},
    {SPEC("6050381", "k", "31.85e6:31.9e6"), "385849555925371", false},
    {SPEC("9144257", "k", "2474606005.15e6:2474606005.2e6"), "45256866569928757592699", false},
    {SPEC("8933963", "k", "5237097279873.3e6:5237097279873.35e6"), "93576066651577818805946569",
     false},
    {SPEC("139", "k", "185405178146265450719691274.25e6:185405178146265450719691274.3e6"),
     "51542639524661795300074174250365699", false},
    {SPEC("18446744073709551557", "k", "2^62:2^62+5e4"), "", false},
    {NULL, NULL, false},
};

const SearchScan WAGSTAFF_SCAN = PROGRESSION_SCAN(open_scanner, KNOWN);
