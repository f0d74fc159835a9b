// Writes matrices in the packed form that packed.h describes, and reads them back. The file readers
// hand each entry to a Packer, which turns rows of fractions into whole numbers.
#include "searches/determinant/packed.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed matrices are little-endian");

enum { HEADER_WORDS = 3, MOST_WIDTH = MOST_BITS / 32 + 1, MOST_WORDS = BLOB_MAX_BYTES / 4 };

bool packed_next(const Blob *blob, size_t *at, PackedMatrix *matrix, Error *error) {
    const uint32_t *words = (const uint32_t *)blob->bytes + *at;
    size_t left = blob->size / 4 - *at;
    if (blob->size % 4 || left < HEADER_WORDS || words[0] - 1 >= MOST_ORDER ||
        words[1] - 1 >= MOST_WIDTH || words[2] - 1 >= MOST_WIDTH)
        return FAIL(error, ERROR_INPUT, "the input does not hold packed matrices");
    size_t entries = (size_t)words[0] * words[0] * words[1],
           all = HEADER_WORDS + entries + words[2];
    if (all > left || !words[all - 1])
        return FAIL(error, ERROR_INPUT, "a packed matrix is cut short, or has no denominator");
    *matrix = (PackedMatrix){words[0], words[1], words[2], words + HEADER_WORDS,
                             words + HEADER_WORDS + entries};
    *at += all;
    return true;
}

void packed_entry(mpz_t entry, const PackedMatrix *matrix, size_t index) {
    const uint32_t *words = matrix->entries + index * matrix->width;
    mpz_import(entry, matrix->width, -1, sizeof *words, 0, 0, words);
    if (words[matrix->width - 1] >> 31) mpz_cdiv_r_2exp(entry, entry, 32UL * matrix->width);
}

void packed_denominator(mpz_t denominator, const PackedMatrix *matrix) {
    mpz_import(denominator, matrix->denominator_width, -1, 4, 0, 0, matrix->denominator);
}

struct Packer {
    uint32_t *words;
    size_t capacity, finished; // The complete matrices take `finished` words.
    size_t matrices;

    // These describe the matrix that is being packed.
    size_t order, width, rows;
    // The bits of each row's largest entry, added up. This is no more than Hadamard's bound.
    size_t row_bits;
    mpz_t denominator;

    // The row that is being packed is kept in `plain`, until an entry needs `fractions`.
    size_t columns;
    bool has_fractions;
    int64_t plain[MOST_ORDER];
    mpq_t fractions[MOST_ORDER];
    mpz_t scale, scratch;
};

Packer *packer_open(Error *error) {
    Packer *self = calloc(1, sizeof *self);
    if (!self) return NO_MEMORY(error);
    mpz_inits(self->denominator, self->scale, self->scratch, NULL);
    for (size_t i = 0; i < MOST_ORDER; i++) mpq_init(self->fractions[i]);
    return self;
}

void packer_close(Packer *self) {
    for (size_t i = 0; i < MOST_ORDER; i++) mpq_clear(self->fractions[i]);
    mpz_clears(self->denominator, self->scale, self->scratch, NULL);
    free(self->words);
    free(self);
}

static bool refuse_length(Error *error) {
    return FAIL(error, ERROR_INPUT,
                "the entries are so long that the determinant could pass 2^20 bits (315,000 "
                "digits), which is the limit");
}

// Makes room for the current matrix with entries of this width, and for `more` words after it.
static bool reserve(Packer *self, size_t width, size_t more, Error *error) {
    size_t needed = self->finished + HEADER_WORDS + self->order * self->order * width + more;
    if (needed > MOST_WORDS)
        return FAIL(error, ERROR_INPUT,
                    "the matrices take over %d MiB, which is the limit (each entry counts as "
                    "long as its matrix's longest)",
                    BLOB_MAX_BYTES >> 20);
    if (needed <= self->capacity) return true;
    size_t capacity = LESSER(GREATER(needed, 2 * self->capacity), MOST_WORDS);
    uint32_t *words = realloc(self->words, capacity * sizeof *words);
    if (!words) return FAIL_MEMORY(error);
    self->words = words, self->capacity = capacity;
    return true;
}

static uint32_t *entry_at(const Packer *self, size_t index) {
    return self->words + self->finished + HEADER_WORDS + index * self->width;
}

// Widens the matrix's entries, if need be, for a row whose entries have `bits` bits besides the
// sign. The rows so far are spread out, from the last entry back.
static bool fit_row(Packer *self, size_t bits, Error *error) {
    size_t old = self->width, width = bits / 32 + 1;
    self->row_bits += bits - (bits > 0);
    if (self->row_bits > MOST_BITS) return refuse_length(error);
    if (width <= old) return true;
    if (!reserve(self, width, 0, error)) return false;
    self->width = width;
    for (size_t index = self->rows * self->order; index--;) {
        uint32_t *entry = memmove(entry_at(self, index), entry_at(self, 0) + index * old, 4 * old);
        memset(entry + old, entry[old - 1] >> 31 ? 0xff : 0, 4 * (width - old));
    }
    return true;
}

static bool pack_plain_row(Packer *self, Error *error) {
    uint64_t any = 0;
    for (size_t i = 0; i < self->order; i++)
        any |= (uint64_t)(self->plain[i] < 0 ? ~self->plain[i] : self->plain[i]);
    if (!fit_row(self, u128_bits(any), error)) return false;
    uint32_t *word = entry_at(self, self->rows * self->order);
    for (size_t i = 0; i < self->order; i++)
        for (size_t w = 0; w < self->width; w++)
            *word++ = (uint32_t)(self->plain[i] >> LESSER(32 * w, 63));
    return true;
}

// Returns how many bits n needs in two's complement, apart from the sign.
static size_t bits_of(Packer *self, const mpz_t n) {
    if (mpz_sgn(n) < 0) mpz_com(self->scratch, n), n = self->scratch;
    return mpz_sgn(n) ? mpz_sizeinbase(n, 2) : 0;
}

static bool pack_fraction_row(Packer *self, Error *error) {
    mpz_set_ui(self->scale, 1);
    for (size_t i = 0; i < self->order; i++) {
        mpz_lcm(self->scale, self->scale, mpq_denref(self->fractions[i]));
        if (mpz_sizeinbase(self->scale, 2) + mpz_sizeinbase(self->denominator, 2) > MOST_BITS)
            return refuse_length(error);
    }
    mpz_mul(self->denominator, self->denominator, self->scale);
    size_t most = 0;
    for (size_t i = 0; i < self->order; i++) {
        mpz_ptr whole = mpq_numref(self->fractions[i]);
        mpz_divexact(self->scratch, self->scale, mpq_denref(self->fractions[i]));
        mpz_mul(whole, whole, self->scratch);
        size_t bits = bits_of(self, whole);
        most = GREATER(most, bits);
    }
    if (!fit_row(self, most, error)) return false;
    for (size_t i = 0; i < self->order; i++) {
        uint32_t *entry = memset(entry_at(self, self->rows * self->order + i), 0, 4 * self->width);
        mpz_fdiv_r_2exp(self->scratch, mpq_numref(self->fractions[i]), 32 * self->width);
        mpz_export(entry, NULL, -1, sizeof *entry, 0, 0, self->scratch);
    }
    return true;
}

static bool end_matrix(Packer *self, Error *error) {
    size_t more = (mpz_sizeinbase(self->denominator, 2) + 31) / 32;
    if (!reserve(self, self->width, more, error)) return false;
    const uint32_t header[] = {(uint32_t)self->order, (uint32_t)self->width, (uint32_t)more};
    uint32_t *denominator = entry_at(self, self->order * self->order);
    memcpy(self->words + self->finished, header, sizeof header);
    mpz_export(denominator, NULL, -1, sizeof *denominator, 0, 0, self->denominator);
    self->finished = (size_t)(denominator - self->words) + more;
    return true;
}

static bool end_entry(Packer *self, Error *error) {
    if (++self->columns < self->order) return true;
    if (!(self->has_fractions ? pack_fraction_row(self, error) : pack_plain_row(self, error)))
        return false;
    self->columns = 0, self->has_fractions = false;
    return ++self->rows < self->order || end_matrix(self, error);
}

bool packer_begin(Packer *self, size_t order, Error *error) {
    if (!order || order > MOST_ORDER)
        return FAIL(error, ERROR_INPUT, "a matrix's order must be from 1 to %d, not %zu",
                    MOST_ORDER, order);
    if (++self->matrices > MOST_MATRICES)
        return FAIL(error, ERROR_INPUT, "a job takes at most %d matrices", MOST_MATRICES);
    self->order = order, self->width = 1, self->rows = self->row_bits = 0;
    mpz_set_ui(self->denominator, 1);
    return reserve(self, 1, 1, error);
}

bool packer_add(Packer *self, int64_t entry, Error *error) {
    self->plain[self->columns] = entry;
    if (self->has_fractions) mpq_set_si(self->fractions[self->columns], entry, 1);
    return end_entry(self, error);
}

bool packer_add_fraction(Packer *self, const mpq_t entry, Error *error) {
    size_t bits = mpz_sizeinbase(mpq_numref(entry), 2);
    if (bits > MOST_BITS || mpz_sizeinbase(mpq_denref(entry), 2) > MOST_BITS)
        return refuse_length(error);
    if (!reserve(self, (bits + 31) / 32, 0, error)) return false;
    for (size_t i = 0; !self->has_fractions && i < self->columns; i++)
        mpq_set_si(self->fractions[i], self->plain[i], 1);
    self->has_fractions = true;
    mpq_set(self->fractions[self->columns], entry);
    return end_entry(self, error);
}

bool packer_finish(Packer *self, Blob *blob, Error *error) {
    if (!self->finished) return FAIL(error, ERROR_INPUT, "there is no matrix");
    *blob =
        (Blob){.size = self->finished * sizeof *self->words, .bytes = (unsigned char *)self->words};
    blob_name(blob);
    self->words = NULL, self->capacity = self->finished = 0;
    return true;
}
