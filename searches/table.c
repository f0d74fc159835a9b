// The table of the searches that this program has. A new search is a folder beside this file and
// one more entry here.
#include "searches/table.h"

#include "searches/determinant/determinant.h"
#include "searches/double_mersenne/double_mersenne.h"
#include "searches/fermat/fermat.h"
#include "searches/fibonacci/fibonacci.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"
#include "searches/mersenne/mersenne.h"
#include "searches/trimod/trimod.h"
#include "searches/wagstaff/wagstaff.h"

static const Search *const SEARCHES[] = {
    &MERSENNE, &TRIMOD,          &WAGSTAFF,         &FIBONACCI,
    &FERMAT,   &DOUBLE_MERSENNE, &FIBONACCI_PRIMES, &DETERMINANT,
};

SearchTable searches_all(void) {
    return (SearchTable){SEARCHES, COUNT_OF(SEARCHES)};
}
