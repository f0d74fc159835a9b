// Strikes the large primes into the bitmap of a launch's classes, in the card's own memory.
#pragma once

#include "kernels/progression/opencl_launch.h"

PORTABLE Root load_root(__global const uint4 *roots, uint32_t i) {
    const uint4 words = roots[i];
    const Root root = {words.x, words.y, words.z, words.w};
    return root;
}

PORTABLE void strike_large(Root root, ClassRange range, uint32_t class_bits,
                           __global const uint16_t *classes, __global uint32_t *bitmap) {
    uint32_t end = 0;
    NO_UNROLL
    for (uint32_t position = range.first; position < range.first + range.count; position++) {
        uint32_t at = end + root_in_class(root, classes[position]);
        end += class_bits;
        NO_UNROLL
        for (; at < end; at += root.prime) atomic_or(bitmap + at / 32, 1U << at % 32);
    }
}
