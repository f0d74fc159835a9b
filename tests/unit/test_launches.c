// Tests that a GPU's launches follow the size of the card, and that --gentle reaches them. The host
// works out the sizes, so no GPU is needed.
#include <primesieve.h>

#include "kernels/backends.h"
#include "kernels/fibonacci_primes/trial.h"
#include "kernels/trimod/plan.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"
#include "searches/table.h"
#include "tests/unit/support.h"

// These are the multiprocessors of a GT 1030, a GTX 1650, an RTX 3060, an H100 and an RTX 5090.
static const uint32_t CARDS[] = {3, 14, 28, 132, 170};

TEST(a_trimod_window_follows_the_card_if_memory_is_plentiful) {
    const uint64_t begin = 1000000000000;
    for (size_t i = 0; i < COUNT_OF(CARDS); i++) {
        const GpuBudget budget = plan_gpu_budget((size_t)2 << 30, CARDS[i]);
        const GpuWindow window = plan_gpu_window(begin, 2 * begin, budget.launch_size, 1 << 30);
        assert_int_equal(window.length, (uint64_t)LESSER(CARDS[i], 64) << 21);
        assert_in_range(window.capacity, window.length / 28,
                        window.length / 25); // ln(begin) = 27.6
    }
}

TEST(a_trimod_window_has_room_for_its_primes_however_little_memory_there_is) {
    const uint64_t begins[] = {0, 1000, 1000000, 1000000000, 1000000000000};
    const uint32_t launch_size = plan_gpu_budget((size_t)2 << 30, CARDS[0]).launch_size;
    for (size_t i = 0; i < COUNT_OF(begins); i++)
        for (size_t room = 1 << 12; room <= 1 << 20; room *= 4) {
            const uint64_t begin = begins[i];
            const GpuWindow window = plan_gpu_window(begin, begin + (1 << 30), launch_size, room);
            assert_in_range(window.length, room, launch_size);
            assert_in_range(window.capacity,
                            primesieve_count_primes(begin, begin + window.length - 1), room);
        }
}

static TrialLaunch launch_for(uint32_t deepest_index, uint32_t multiprocessors) {
    IndexTrial trials[] = {trial_plan(7, index_depth(7)),
                           trial_plan(deepest_index, index_depth(deepest_index))};
    return trial_launch_shape(&(TrialBatch){.trials = trials, .count = COUNT_OF(trials)},
                              multiprocessors);
}

TEST(a_fibonacci_primes_launch_is_within_one_index_of_the_cards_share) {
    for (size_t i = 0; i < COUNT_OF(CARDS); i++)
        for (uint32_t n = 31; n < INDEX_LIMIT; n += n / 8) {
            const uint64_t share = (uint64_t)CARDS[i] << 22, depth = index_depth(n);
            const TrialLaunch launch = launch_for(n, CARDS[i]);
            assert_in_range(launch.indices * depth, share - share / 64, share + depth);
            assert_in_range(launch.blocks_each, 1, 64);
        }
    assert_int_equal(launch_for(INDEX_LIMIT - 1, CARDS[0]).indices, 1);
    assert_int_equal(launch_for(INDEX_LIMIT - 1, CARDS[0]).blocks_each, 64);
    assert_int_equal(launch_for(31, CARDS[0]).blocks_each, 1);
}

// These kernels try no divisor. They only count the batches that the scan hands to a back end.
static unsigned usual_batches, gentle_batches;

static bool count_batch(TrialFactorer *factorer, const TrialBatch *batch, Error *error) {
    (void)factorer, (void)error;
    usual_batches += !batch->gentle, gentle_batches += batch->gentle;
    return true;
}

static void close_nothing(TrialFactorer *factorer) {
    (void)factorer;
}

// The linker takes this definition in the place of the one in kernels/fibonacci_primes/cpu.c.
TrialFactorer *trial_open_cpu(const Device *device, Error *error) {
    (void)device, (void)error;
    static TrialFactorer counter = {.run = count_batch, .close = close_nothing};
    return &counter;
}

TEST(gentle_reaches_the_fibonacci_primes_kernels) {
    const Device device = backend_cpu_device(1);
    Scanner *scanner;
    OK(scanner = FIBONACCI_PRIMES_SCAN.open(&device, &error));
    Job *job = job_open_text(searches_all(), FIBONACCI_PRIMES_SPEC("0:100"), &(Error){0});
    assert_non_null(job);
    for (unsigned gentle = 0; gentle < 2; gentle++) {
        const ScanOptions options = {.gentle = gentle};
        Tally tally = {0};
        OK(job_scan(job, scanner, job->line, &options, &tally, &error) == SCAN_DONE);
        assert_int_equal(usual_batches, 1);
        assert_int_equal(gentle_batches, gentle);
        tally_clear(&tally);
    }
    job_close(job);
    FIBONACCI_PRIMES_SCAN.close(scanner);
}
