// Tests the determinant kernels, and the coordinator's elimination, against FLINT and against
// matrices that are built to have a known determinant.
#include <gmp.h> // FLINT 3 declares its conversions to GMP's types only after this header.

#include <flint/fmpz.h>
#include <flint/fmpz_mat.h>
#include <stdlib.h>

#include "kernels/determinant/batch.h"
#include "searches/determinant/determinant.h"
#include "searches/table.h"
#include "tests/unit/support.h"

static void pack(Packer *packer, const fmpz_mat_t matrix) {
    mpq_t entry;
    mpq_init(entry);
    OK(packer_begin(packer, (size_t)matrix->r, &error));
    for (slong i = 0; i < matrix->r * matrix->r; i++) {
        fmpz_get_mpz(mpq_numref(entry), fmpz_mat_entry(matrix, i / matrix->r, i % matrix->r));
        OK(packer_add_fraction(packer, entry, &error));
    }
    mpq_clear(entry);
}

static Job *job_of(const fmpz_mat_struct *matrices, size_t count) {
    Packer *packer;
    Blob input;
    Job *job;
    OK(packer = packer_open(&error));
    for (size_t i = 0; i < count; i++) pack(packer, matrices + i);
    OK(packer_finish(packer, &input, &error));
    packer_close(packer);
    json_t *spec = json_pack("{s:s, s:s}", "search", "determinant", "input", input.hash.text);
    OK(job = job_open(searches_all(), spec, &error));
    OK(job_load(job, &input, &error));
    json_decref(spec);
    return job;
}

// Requires each kernel to find the expected determinants. The judge compares them with the
// coordinator's elimination too.
static void check_determinants(const fmpz_mat_struct *matrices, const fmpz *expected, size_t count,
                               Random *random) {
    Job *job = job_of(matrices, count);
    for (const char *const *kernel = DETERMINANT_SCAN.kernels; *kernel; kernel++) {
        FindingList findings = scan_and_judge(job, *kernel, random);
        assert_int_equal(findings.count, count);
        for (size_t i = 0; i < count; i++) {
            char *digits = fmpz_get_str(NULL, 10, expected + i);
            assert_string_equal(json_string_value(findings.items[i].entry), digits);
            flint_free(digits);
        }
        findings_clear(&findings);
    }
    job_close(job);
}

static void set_random(fmpz_t entry, Random *random, unsigned bits) {
    u128 size = skewed(random, bits);
    fmpz_set_uiui(entry, (ulong)(size >> 64), (ulong)size);
    if (random_word(random) % 2) fmpz_neg(entry, entry);
}

typedef enum { DENSE, SIGNS, SPARSE, PERMUTATION, LOW_RANK, SHAPES } Shape;

static void make_matrix(fmpz_mat_t matrix, Shape shape, slong n, Random *random) {
    unsigned bits = shape == SIGNS ? 1 : 1 + (unsigned)random_below(random, n > 20 ? 33 : 128);
    fmpz_mat_init(matrix, n, n);
    for (slong i = 0; i < n * n; i++)
        if (shape == PERMUTATION ? i / n == i % n
                                 : shape != SPARSE || random_below(random, (u128)n) < 3)
            set_random(fmpz_mat_entry(matrix, i / n, i % n), random,
                       shape == PERMUTATION ? 1 : bits);
    slong rank = shape == LOW_RANK ? (slong)random_below(random, (u128)n) : n;
    for (slong i = rank * n; i < n * n; i++)
        fmpz_mul_si(fmpz_mat_entry(matrix, i / n, i % n),
                    fmpz_mat_entry(matrix, rank ? i / n % rank : 0, i % n), rank ? -3 : 0);
    for (slong row = 1; row < n; row++)
        fmpz_mat_swap_rows(matrix, NULL, row, (slong)random_below(random, (u128)row + 1));
}

TEST(every_shape_and_order_agrees_with_flint) {
    // These are the smallest orders, and those around the edges of a tile and of a warp.
    static const slong orders[] = {1,  2,  3,  4,  5,  6,  7,  9,  16, 17,
                                   20, 21, 22, 29, 32, 33, 34, 37, 61, 66};
    Random random = random_seeded(1);
    for (int round = 0; round < rounds(1); round++)
        for (Shape shape = 0; shape < SHAPES; shape++) {
            fmpz_mat_struct matrices[2 * COUNT_OF(orders)];
            fmpz expected[COUNT_OF(matrices)] = {0};
            for (size_t i = 0; i < COUNT_OF(matrices); i++) {
                make_matrix(matrices + i, shape, orders[i % COUNT_OF(orders)], &random);
                fmpz_mat_det(expected + i, matrices + i);
            }
            check_determinants(matrices, expected, COUNT_OF(matrices), &random);
            for (size_t i = 0; i < COUNT_OF(matrices); i++)
                fmpz_mat_clear(matrices + i), fmpz_clear(expected + i);
        }
}

// Adding a multiple of one row to another keeps the determinant, and so does transposing.
static void plant(fmpz_mat_t matrix, const fmpz_t determinant, slong n, Random *random) {
    fmpz_mat_init(matrix, n, n);
    fmpz_mat_one(matrix);
    fmpz_set(fmpz_mat_entry(matrix, 0, 0), determinant);
    for (slong step = 0; n > 1 && step < 4 * n; step++) {
        slong to = (slong)random_below(random, (u128)n),
              from = (to + 1 + (slong)random_below(random, (u128)n - 1)) % n;
        const fmpz multiple = step % 7 - 3; // A small fmpz is a plain integer.
        for (slong j = 0; j < n; j++)
            fmpz_addmul(fmpz_mat_entry(matrix, to, j), fmpz_mat_entry(matrix, from, j), &multiple);
        fmpz_mat_transpose(matrix, matrix);
    }
}

// Multiples of the moduli make a matrix singular for some primes only.
TEST(planted_determinants_come_out) {
    const ulong first_prime = (1UL << 50) - 27, second_prime = (1UL << 50) - 35;
    Random random = random_seeded(2);
    for (int round = 0; round < rounds(30); round++) {
        fmpz_t determinant = {0};
        fmpz_mat_t matrix;
        set_random(determinant, &random, 1 + (unsigned)random_below(&random, 128));
        fmpz_pow_ui(determinant, determinant, 1 + 2 * (ulong)random_below(&random, 4));
        if (round % 2)
            fmpz_mul_ui(determinant, determinant, round % 4 == 1 ? first_prime : second_prime);
        plant(matrix, determinant, 1 + (slong)random_below(&random, 40), &random);
        check_determinants(matrix, determinant, 1, &random);
        fmpz_mat_clear(matrix);
        fmpz_clear(determinant);
    }
}

// One entry meets the bound at any length, and so does Sylvester's matrix of signs.
TEST(determinants_at_hadamards_bound_fit_their_primes) {
    Random random = random_seeded(3);
    fmpz_mat_struct matrices[320];
    fmpz expected[COUNT_OF(matrices)] = {0};
    for (size_t i = 0; i < COUNT_OF(matrices); i++) {
        slong n = i % 64 == 63 ? 2 << i / 64 : 1;
        fmpz_t size = {1};
        fmpz_mul_2exp(size, size, i / 2);
        fmpz_sub_ui(size, size, i / 2 % 2);
        fmpz_mat_init(matrices + i, n, n);
        for (slong at = 0; at < n * n; at++)
            fmpz_mul_si(fmpz_mat_entry(matrices + i, at / n, at % n), size,
                        (__builtin_parityl((ulong)(at / n & at % n)) + (int)i) % 2 ? -1 : 1);
        fmpz_mat_det(expected + i, matrices + i);
        fmpz_clear(size);
    }
    check_determinants(matrices, expected, COUNT_OF(matrices), &random);
    for (size_t i = 0; i < COUNT_OF(matrices); i++)
        fmpz_mat_clear(matrices + i), fmpz_clear(expected + i);
}

// Returns false if the method stalls. Otherwise the residue must be right.
static bool method_works(Method method, const fmpz_mat_t matrix, bool fp64) {
    Job *job = job_of(matrix, 1);
    const PackedMatrix *packed = &determinant_of(job)->matrices.items[0].packed;
    Condenser *condenser = (Condenser *)test_scanner(&DETERMINANT);
    ResidueTask task = {.prime = determinant_of(job)->primes[0].value, .width = packed->width};
    ResidueBatch batch = {.words = packed->entries,
                          .word_count = (size_t)(packed->denominator - packed->entries),
                          .tasks = &task,
                          .task_count = 1,
                          .order = packed->order,
                          .fp64 = fp64 && condenser->fp64.is_available};
    OK(determinant_schedule(&batch.steps, packed->order, method, &error));
    OK(condenser->run(condenser, &batch, &error) == SCAN_DONE);
    fmpz_t determinant = {0};
    fmpz_mat_det(determinant, matrix);
    if (task.state == TASK_DONE)
        assert_int_equal(task.residue, fmpz_fdiv_ui(determinant, task.prime));
    fmpz_clear(determinant);
    free(batch.steps.items);
    job_close(job);
    return task.state == TASK_DONE;
}

// Testing through the scanner would hide a method that always stalls, and would give the pivotal
// method only singular matrices.
TEST(each_method_does_all_that_it_should_on_its_own) {
    Random random = random_seeded(4);
    for (slong n = 20; n < 20 + rounds(50); n++) {
        bool fp64 = random_word(&random) % 2;
        fmpz_mat_t matrix;
        make_matrix(matrix, n % 2 ? PERMUTATION : SIGNS, n, &random);
        assert_false(method_works(METHOD_PLAIN, matrix, fp64));
        assert_true(method_works(METHOD_MIXED, matrix, fp64));
        assert_true(method_works(METHOD_PIVOTAL, matrix, fp64));
        for (slong i = 0; i < n * n; i++)
            fmpz_set_ui(fmpz_mat_entry(matrix, i / n, i % n), random_word(&random));
        assert_true(method_works(METHOD_PLAIN, matrix, fp64));
        for (slong i = 0; i < 3 * n; i++) fmpz_zero(fmpz_mat_entry(matrix, i / n, i % n));
        assert_false(method_works(METHOD_MIXED, matrix, fp64));
        assert_true(method_works(METHOD_PIVOTAL, matrix, fp64));
        fmpz_mat_clear(matrix);
    }
}

TEST(any_split_gives_the_same_tally) {
    Random random = random_seeded(5);
    Job *job;
    OK(job = job_open_text(searches_all(), DETERMINANT_SAMPLE(2, 75, 75, 64), &error));
    check_splits(job, &random, 1, 1);
    OK(job = job_open_text(searches_all(), DETERMINANT_SAMPLE(300, 7, 7, 3), &error));
    check_splits(job, &random, 1, 1);
}
