// Opens a determinant job, whose matrices come from an input file or are made up as a sample, and
// works out from Hadamard's bound how many primes each matrix needs.
#include <stdlib.h>

#include "common/base/list.h"
#include "common/math/primes.h"
#include "common/protocol/wire.h"
#include "searches/determinant/determinant.h"

// The primes lie so close to 2^50 that k of them multiply to over 2^(50 k - 1).
enum { PRIME_BITS = 50, MOST_SAMPLE_BITS = 64 };

static void row_square(mpz_t sum, mpz_t entry, const PackedMatrix *matrix, size_t row) {
    size_t first = row * matrix->order, end = first + matrix->order;
    u128 plain = 0;
    for (size_t i = first; matrix->width == 1 && i < end; i++)
        plain += (uint64_t)((int64_t)(int32_t)matrix->entries[i] * (int32_t)matrix->entries[i]);
    const mp_limb_t limbs[] = {(mp_limb_t)plain, (mp_limb_t)(plain >> 64)};
    mpz_t view;
    mpz_set(sum, mpz_roinit_n(view, limbs, 2));
    for (size_t i = first; matrix->width > 1 && i < end; i++) {
        packed_entry(entry, matrix, i);
        mpz_addmul(sum, entry, entry);
    }
}

// By Hadamard's bound, a determinant is at most the product of the rows' lengths. The bound is
// worked out in whole numbers, since every machine must come to the same line. The loop stops once
// it is past MOST_BITS.
static size_t bound_bits(const PackedMatrix *matrix) {
    mpz_t product, square, entry;
    mpz_inits(product, square, entry, NULL);
    mpz_set_ui(product, 1);
    size_t bits = 0;
    for (size_t row = 0; row < matrix->order && bits <= MOST_BITS; row++) {
        row_square(square, entry, matrix, row);
        mpz_mul(product, product, square);
        bits = (mpz_sizeinbase(product, 2) + 1) / 2;
    }
    mpz_clears(product, square, entry, NULL);
    return bits;
}

static bool list_matrices(DeterminantJob *self, Error *error) {
    const Blob *input = &self->base.input;
    Matrix next = {0};
    for (size_t at = 0; at * sizeof(uint32_t) < input->size;) {
        if (self->matrices.count == MOST_MATRICES)
            return FAIL(error, ERROR_INPUT, "a job takes at most %d matrices", MOST_MATRICES);
        if (!packed_next(input, &at, &next.packed, error)) return false;
        size_t bits = bound_bits(&next.packed);
        if (bits > MOST_BITS)
            return FAIL(error, ERROR_INPUT,
                        "the determinant of matrix %zu could pass 2^20 bits, which is the limit",
                        self->matrices.count + 1);
        next.bound_bits = (uint32_t)bits;
        // One more bit is for the sign, and one makes up for the primes being below 2^50. The last
        // prime is the spare.
        next.primes = (next.bound_bits + 2 + PRIME_BITS - 1) / PRIME_BITS + 1;
        if (!LIST_PUSH(&self->matrices, next)) return FAIL_MEMORY(error);
        next = (Matrix){.points_before = next.points_before + next.primes,
                        .work_before = next.work_before +
                                       next.primes * determinant_residue_work(&next.packed)};
    }
    if (!LIST_PUSH(&self->matrices, next)) return FAIL_MEMORY(error);
    self->matrices.count--;
    return true;
}

static bool list_primes(DeterminantJob *self, size_t count, Error *error) {
    self->primes = calloc(count, sizeof *self->primes);
    if (!self->primes) return FAIL_MEMORY(error);
    mpz_t product;
    mpz_init_set_ui(product, 1);
    uint64_t p = (uint64_t)1 << PRIME_BITS;
    for (size_t i = 0; i < count; i++) {
        p = prime_last(2, p - 1);
        self->primes[i] = (Prime){p, determinant_invert(mpz_fdiv_ui(product, p), p)};
        mpz_mul_ui(product, product, p);
    }
    mpz_clear(product);
    return true;
}

bool determinant_load(Job *job, Error *error) {
    DeterminantJob *self = (DeterminantJob *)job;
    if (!list_matrices(self, error)) return false;
    size_t count = self->matrices.count;
    uint32_t least = MOST_ORDER, most = 0, primes = 1;
    for (const Matrix *matrix = self->matrices.items; matrix < self->matrices.items + count;
         matrix++) {
        least = LESSER(least, matrix->packed.order), most = GREATER(most, matrix->packed.order);
        primes = GREATER(primes, matrix->primes);
    }
    job->line = (Span){{0, 0}, {count, 0}};
    job->title = count == 1      ? text_of("a matrix of order %u", most)
                 : least == most ? text_of("%zu matrices of order %u", count, most)
                                 : text_of("%zu matrices of orders %u to %u", count, least, most);
    return list_primes(self, primes, error);
}

// The entries are the signed top bits of Knuth's 64-bit congruential generator. It goes back to
// where the matrix began after every `rank` rows.
static bool pack_sample(Packer *packer, int64_t order, int64_t rank, int64_t bits, uint64_t *state,
                        Error *error) {
    const uint64_t start = *state;
    bool ok = packer_begin(packer, (size_t)order, error);
    for (int64_t row = 0; ok && row < order; row++) {
        if (row % rank == 0) *state = start;
        for (int64_t column = 0; ok && column < order; column++) {
            *state = *state * 6364136223846793005U + 1442695040888963407U;
            ok = packer_add(packer, (int64_t)*state >> (64 - bits), error);
        }
    }
    return ok;
}

static bool make_sample(Job *job, const json_t *spec, Error *error) {
    int64_t count, order, rank, bits;
    if (!wire_id(spec, "count", &count, error) || !wire_id(spec, "order", &order, error) ||
        !wire_id(spec, "rank", &rank, error) || !wire_id(spec, "bits", &bits, error))
        return false;
    if (bits > MOST_SAMPLE_BITS)
        return FAIL(error, ERROR_INPUT, "\"bits\" must be at most %d", MOST_SAMPLE_BITS);
    Packer *packer = packer_open(error);
    if (!packer) return false;
    uint64_t state = 0;
    bool ok = true;
    for (int64_t i = 0; ok && i < count; i++)
        ok = pack_sample(packer, order, rank, bits, &state, error);
    ok = ok && packer_finish(packer, &job->input, error) && determinant_load(job, error);
    packer_close(packer);
    return ok;
}

static bool read_spec(Job *job, const json_t *spec, Error *error) {
    bool is_sample = json_object_get(spec, "order");
    if (json_object_size(spec) != (is_sample ? 5 : 2))
        return FAIL(error, ERROR_INPUT,
                    "a determinant job has either an input, or a count, order, rank and bits");
    job->spec = json_deep_copy(spec);
    if (!job->spec) return FAIL_MEMORY(error);
    return is_sample ? make_sample(job, spec, error)
                     : blob_hash_read(spec, "input", &job->input.hash, error);
}

Job *determinant_open(const json_t *spec, Error *error) {
    DeterminantJob *self = calloc(1, sizeof *self);
    if (!self) return NO_MEMORY(error);
    self->base.search = &DETERMINANT;
    if (read_spec(&self->base, spec, error)) return &self->base;
    job_close(&self->base);
    return NULL;
}

void determinant_close(Job *job) {
    DeterminantJob *self = (DeterminantJob *)job;
    json_decref(job->spec);
    free(self->matrices.items);
    free(self->primes);
    free(self);
}
