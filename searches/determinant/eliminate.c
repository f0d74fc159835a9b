// Finds a determinant modulo one prime by Gaussian elimination. This is the coordinator's own
// arithmetic, which has neither code nor method in common with the kernels.
#include <stdlib.h>

#include "searches/determinant/determinant.h"

_Static_assert(MOST_ORDER <= 1 << (128 - 2 * ELIMINATION_BITS), "a row's products fit 128 bits");

uint64_t determinant_invert(uint64_t n, uint64_t prime) {
    mpz_t inverse, modulus;
    mpz_init_set_ui(inverse, n);
    mpz_init_set_ui(modulus, prime);
    mpz_invert(inverse, inverse, modulus);
    uint64_t result = mpz_get_ui(inverse);
    mpz_clears(inverse, modulus, NULL);
    return result;
}

static uint64_t times(uint64_t a, uint64_t b, uint64_t prime) {
    return (uint64_t)((u128)a * b % prime);
}

static uint64_t entry_modulo(const PackedMatrix *matrix, size_t index, uint64_t prime) {
    const uint32_t *words = matrix->entries + index * matrix->width;
    int64_t top = (int32_t)words[matrix->width - 1];
    uint64_t residue = (uint64_t)top + (top < 0 ? prime : 0);
    for (size_t w = matrix->width - 1; w--;)
        residue = (uint64_t)(((u128)residue << 32 | words[w]) % prime);
    return residue;
}

// There are two sums, so that their carries do not wait for each other.
static uint64_t add_products(uint64_t start, const uint64_t *a, const uint64_t *b, size_t count,
                             uint64_t prime) {
    u128 even = start, odd = count % 2 ? (u128)a[count - 1] * b[count - 1] : 0;
    for (size_t i = 0; i + 1 < count; i += 2)
        even += (u128)a[i] * b[i], odd += (u128)a[i + 1] * b[i + 1];
    return (uint64_t)((even + odd) % prime);
}

typedef struct {
    size_t source;         // The column of the matrix that this one began as.
    uint64_t *multipliers; // The negated multipliers of the earlier pivots.
} Column;

// This works in Doolittle's order, on the transpose. Each new vector is brought up to date by one
// sum of products for each entry, so there are only n^2 reductions.
static uint64_t eliminate(const PackedMatrix *matrix, uint64_t prime, Column *columns,
                          uint64_t *vector) {
    size_t n = matrix->order;
    uint64_t product = 1;
    for (size_t j = 0; j < n; j++) {
        for (size_t i = 0; i < n; i++)
            vector[i] = add_products(entry_modulo(matrix, j * n + columns[i].source, prime),
                                     columns[i].multipliers, vector, LESSER(i, j), prime);
        size_t at = j;
        while (at < n && !vector[at]) at++;
        if (at == n) return 0;
        uint64_t pivot = vector[at], factor = prime - determinant_invert(pivot, prime);
        product = times(product, at == j ? pivot : prime - pivot, prime);
        Column chosen = columns[at];
        columns[at] = columns[j], columns[j] = chosen, vector[at] = vector[j];
        for (size_t i = j + 1; i < n; i++)
            columns[i].multipliers[j] = times(vector[i], factor, prime);
    }
    return product;
}

bool determinant_eliminate(const PackedMatrix *matrix, uint64_t prime, uint64_t *residue,
                           Error *error) {
    size_t n = matrix->order;
    Column *columns = calloc(n, sizeof *columns);
    uint64_t *numbers = calloc((n + 1) * n, sizeof *numbers);
    bool ok = (columns && numbers) || FAIL_MEMORY(error);
    for (size_t i = 0; ok && i < n; i++) columns[i] = (Column){i, numbers + (i + 1) * n};
    if (ok) *residue = eliminate(matrix, prime, columns, numbers);
    free(columns);
    free(numbers);
    return ok;
}
