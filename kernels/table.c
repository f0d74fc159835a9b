// The searches that this program has: one row each.
#include "kernels/table.h"

#include "kernels/determinant/determinant.h"
#include "kernels/fibonacci/fibonacci.h"
#include "kernels/fibonacci_primes/fibonacci_primes.h"
#include "kernels/mersenne/mersenne.h"
#include "kernels/trimod/trimod.h"
#include "kernels/wagstaff/wagstaff.h"

static const Search *const SEARCHES[] = {
    &MERSENNE, &TRIMOD, &WAGSTAFF, &FIBONACCI, &FIBONACCI_PRIMES, &DETERMINANT,
};

SearchTable searches_all(void) {
    return (SearchTable){SEARCHES, COUNT_OF(SEARCHES)};
}
