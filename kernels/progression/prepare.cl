// The OpenCL kernel that prepares a queue for its first launch in a sweep.
#include "kernels/progression/large_primes.cl"

// Finds where each prime strikes. Each launch strikes the large primes for the next one in its
// queue. The first has none before it, so this kernel does that work too.
__kernel void prepare_sweep(LaunchArguments a, RootSeed seed, __global const uint32_t *primes,
                            __global uint4 *roots, __global const uint16_t *classes,
                            __global uint32_t *bitmap) {
    const uint32_t i = (uint32_t)get_global_id(0), segment_bits = a.layout.segment_bits;
    if (i >= a.layout.prime_count) return;
    Root root;
    if (i < PATTERN_PRIMES) {
        root = root_pattern(&seed, primes[i], segment_bits, PATTERN_BITS);
    } else if (i < a.layout.small_count) {
        root = root_small(&seed, primes[i], segment_bits);
    } else {
        root = root_large(&seed, primes[i]);
        strike_large(root, a.now, a.layout.class_bits, classes, bitmap);
    }
    roots[i] = (uint4)(root.prime, root.first, root.per_class, root.extra);
}
