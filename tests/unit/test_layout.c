// Tests how a GPU cuts up a sweep. The host works out the sizes, so no GPU is needed.
#include "kernels/progression/layout.h"
#include "tests/unit/support.h"

TEST(the_room_for_roots_follows_the_depth_of_the_sieve) {
    SievingPrimes primes;
    OK(sieving_primes_init(&primes, DEEPEST_GPU_SIEVE, &error));
    const LaunchShape shape = {.segment_bits = 1 << 17, .launch_segments = 256};
    for (uint32_t depth = 128; depth <= DEEPEST_GPU_SIEVE; depth *= 2) {
        const Sweep sweep = {.count = (uint64_t)WHEEL << 24, .depth = depth};
        const SweepLayout layout = layout_sweep(&sweep, 0, shape, &primes, &(ScanOptions){0});
        const size_t needed = sieving_primes_below(&primes, depth);
        assert_int_equal(layout.prime_count, needed);
        assert_in_range(layout_root_room(&layout, &primes), needed,
                        LESSER(2 * needed, primes.count));
    }
    sieving_primes_clear(&primes);
}
