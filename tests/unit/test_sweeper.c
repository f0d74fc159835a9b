// Tests that what a sweeper keeps from one run to the next cannot change a result. A lost candidate
// leaves the canary right, so these tests compare the matches themselves.
#include <stdlib.h>
#include <string.h>

#include "common/math/primes.h"
#include "kernels/backends.h"
#include "kernels/powers/powers.h"
#include "tests/unit/support.h"

// OpenCL on a CPU cuts a sweep up as a GPU does, but its longest sweep is short.
static bool is_simulated_gpu(void) {
    return test_device().backend == BACKEND_OPENCL && !test_device().is_gpu;
}

// The sweep uses the sweeper's deepest sieve. On a GPU it takes many launches on every stream, and
// each of them strikes the large primes for a later one.
static Sweep deep_sweep(const Sweeper *sweeper) {
    const uint64_t p = 140000041, first_k = 200000000000000;
    return (Sweep){.row = p,
                   .first = 2 * (u128)first_k * p + 1,
                   .step = 2 * (u128)p,
                   .count = sweeper->longest / (is_simulated_gpu() ? 3 : 16),
                   .open_mod_40 = 1 << 1 | 1 << 7 | 1 << 9 | 1 << 17 | 1 << 23 | 1U << 31,
                   .addend = -1,
                   .depth = sweeper->deepest,
                   .kernel = &sweeper->kernels[0]};
}

static Sweeper *open_sweeper(void) {
    Device device = test_device();
    Sweeper *sweeper;
    OK(sweeper = powers_open_kernels(&device, &error));
    return sweeper;
}

// What a run found, in a form that does not depend on the order of the matches.
typedef struct {
    ScanStatus status;
    uint64_t walked, count, checksum;
} Outcome;

// The tags are narrow enough that some thousands of the survivors match.
static Outcome run_sweep(Sweeper *sweeper, Sweep sweep, const Flag *cancel) {
    ScanOptions options = {.tags.width = u128_bits(sweep.count) - 18, .cancel = cancel};
    SweepMatches *matches = calloc(1, sizeof *matches);
    assert_non_null(matches);
    Error error = {0};
    Outcome outcome = {.status = sweeper->run(sweeper, &sweep, 1, &options, matches, &error)};
    if (outcome.status == SCAN_FAILED) fail_msg("%s", error.message);
    outcome.walked = matches->walked, outcome.count = matches->count;
    for (size_t i = 0; i < LESSER(matches->count, MAX_MATCHES); i++)
        outcome.checksum += matches->items[i].offset ^ matches->items[i].residue;
    free(matches);
    return outcome;
}

static void assert_whole(Outcome outcome, Outcome expected) {
    assert_int_equal(outcome.status, SCAN_DONE);
    assert_in_range(outcome.count, 1000, MAX_MATCHES);
    assert_int_equal(outcome.walked, expected.walked);
    assert_int_equal(outcome.count, expected.count);
    assert_int_equal(outcome.checksum, expected.checksum);
}

// An H100 makes 2^32 launches in three weeks.
TEST(no_candidate_is_lost_where_the_count_of_launches_wraps) {
    skip_without_gpu();
    Sweeper *sweeper = open_sweeper();
    const Outcome expected = run_sweep(sweeper, deep_sweep(sweeper), NULL);
    const uint64_t wraps[] = {(uint64_t)1 << 32, 0};
    for (size_t i = 0; i < COUNT_OF(wraps); i++)
        for (uint64_t before = 1; before < 20; before += 5) {
            sweeper->launches = wraps[i] - before;
            assert_whole(run_sweep(sweeper, deep_sweep(sweeper), NULL), expected);
            assert_in_range(sweeper->launches - wraps[i], 6, 10000);
        }
    sweeper->close(sweeper);
}

// A kernel that runs a real one, and cancels the run at a chosen launch or batch.
static struct {
    const SweepKernel *real;
    int calls_left;
    Flag cancel;
} interrupting;

static void count_call(void) {
    if (!__atomic_sub_fetch(&interrupting.calls_left, 1, __ATOMIC_SEQ_CST))
        flag_set(&interrupting.cancel, true);
}

static void interrupt_cpu(const Sweep *sweep, const SurvivorBatch *batch) {
    count_call();
    interrupting.real->cpu(sweep, batch);
}

static int interrupt_gpu(const Sweep *sweep, const GpuLaunch *launch) {
    count_call();
    return interrupting.real->gpu(sweep, launch);
}

static bool interrupt_opencl(const Sweep *sweep, const OpenClLaunch *launch, Error *error) {
    count_call();
    return interrupting.real->opencl(sweep, launch, error);
}

// The cancelled launches leave strikes behind in one or both of each stream's bitmaps.
TEST(a_sweep_that_is_cancelled_midway_is_whole_when_it_is_run_again) {
    const bool on_gpu = test_device().is_gpu;
    Sweeper *sweeper = open_sweeper();
    Sweep sweep = deep_sweep(sweeper), interrupted;
    if (!on_gpu) sweep.kernel = &sweeper->kernels[2];
    if (test_device().backend == BACKEND_CPU) sweep.count /= 4;
    const Outcome expected = run_sweep(sweeper, sweep, NULL);
    interrupted = sweep;
    interrupted.kernel =
        &(SweepKernel){.cpu = interrupt_cpu, .gpu = interrupt_gpu, .opencl = interrupt_opencl};
    const int fewest = is_simulated_gpu() ? 7 : 1;
    for (int calls = fewest; calls <= (on_gpu ? 16 : fewest); calls += 3) {
        interrupting.real = sweep.kernel, interrupting.calls_left = calls;
        flag_set(&interrupting.cancel, false);
        Outcome part = run_sweep(sweeper, interrupted, &interrupting.cancel);
        assert_int_equal(part.status, SCAN_CANCELLED);
        assert_in_range(part.walked, 1, expected.walked - 1);
        assert_whole(run_sweep(sweeper, sweep, NULL), expected);
    }
    sweeper->close(sweeper);
}

// This is small enough for a simulator. It still has patterns, small and large primes, several
// launches in each queue, and classes that end inside a word. Every survivor is a match.
TEST(a_tiny_sweep_has_the_same_primes_and_residues_as_on_one_core) {
    const Device core = backend_cpu_device(1);
    Sweeper *sweepers[2] = {open_sweeper()};
    OK(sweepers[1] = powers_open_kernels(&core, &error));
    const ScanOptions options = {.tags = tags_for_all(), .sieve_limit = 4500};
    uint64_t walked[2], sums[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        Sweep sweep = deep_sweep(sweepers[i]);
        sweep.count = WHEEL * 40 + 1000, sweep.open_mod_40 = 1 << 1, sweep.row = 331;
        sweep.kernel = &sweepers[i]->kernels[i ? 0 : sweepers[i]->kernel_count - 1];
        SweepMatches *matches = calloc(1, sizeof *matches);
        assert_non_null(matches);
        OK(sweepers[i]->run(sweepers[i], &sweep, 1, &options, matches, &error) == SCAN_DONE);
        // Which composites survive depends on the device.
        for (const SweepMatch *each = matches->items; each < matches->items + matches->count;
             each++)
            if (prime_test(sweep.first + each->offset * sweep.step))
                sums[i] += each->offset ^ each->residue;
        walked[i] = matches->walked;
        free(matches);
        sweepers[i]->close(sweepers[i]);
    }
    assert_int_not_equal(sums[0], 0);
    assert_int_equal(sums[0], sums[1]);
    assert_int_equal(walked[0], walked[1]);
}

TEST(shared_memory_can_be_lowered_but_not_raised) {
    const struct {
        const char *setting;
        size_t kibibytes; // This is 0 if the setting is refused.
    } cases[] = {{"", 100}, {"64", 64}, {"228", 100}, {"63", 0}, {"much", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("DIVVY_SHARED_KIB", cases[i].setting, 1);
        size_t bytes = 100 << 10;
        Error error = {0};
        const bool ok = sweep_limit_shared(&bytes, &error);
        assert_int_equal(ok ? bytes : 0, cases[i].kibibytes << 10);
        assert_true(ok || strstr(error.message, "DIVVY_SHARED_KIB"));
    }
    unsetenv("DIVVY_SHARED_KIB");
}
