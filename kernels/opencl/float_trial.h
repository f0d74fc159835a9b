// One trial of a device's floats. floats.cl runs it on the device, and floats.c runs it on the host
// and compares the two. Each step is one that the bounds in kernels/arith/ rely on.
#pragma once

#include "kernels/arith/fp32.h"

typedef struct {
    float a, b, c; // These are from 1 to 2, with either sign for c.
    uint32_t word; // This is any word.
} FloatOperands;

// All but the reciprocal must be the same to the last bit on every device.
typedef struct {
    float reciprocal;
    uint32_t rounded[5], fused[1], subnormal[3];
} FloatResults;

PORTABLE FloatResults float_trial(FloatOperands x) {
    const float small = fp32_from_bits(x.word >> 9);
    FloatResults results = {float_reciprocal(x.a),
                            {fp32_to_bits(x.a * x.b), fp32_to_bits(x.a + x.c),
                             fp32_to_bits(x.b * x.c + x.a), fp32_to_bits((float)x.word),
                             (uint32_t)(x.a * 0x1p20F)},
                            {fp32_to_bits(fmaf(x.a, x.b, x.c))},
                            {fp32_to_bits(small * 0x1p23F), fp32_to_bits(fmaf(small, x.a, small)),
                             fp32_to_bits(fp32_product_down(small, x.b))}};
    return results;
}
