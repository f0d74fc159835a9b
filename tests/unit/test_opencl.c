// Tests that divvy finds out when an OpenCL device's floats are not what they should be. The tests
// spoil a sound device's floats, by putting a macro in front of the source that its driver gets.
#include <stdlib.h>
#include <string.h>

#include "kernels/opencl/floats.h"
#include "tests/unit/support.h"

static OpenCl real;
static const char *preamble;

static cl_program create_spoilt(cl_context context, cl_uint count, const char **sources,
                                const size_t *lengths, cl_int *status) {
    (void)count, (void)lengths;
    const char *both[] = {preamble, sources[0]};
    return real.CreateProgramWithSource(context, 2, both, NULL, status);
}

static FloatSupport support_with(const char *macro, Error *why) {
    unsetenv("HOME"), unsetenv("XDG_CACHE_HOME"); // This turns off the cache of compiled programs.
    const Device device = test_device();
    OpenClContext context;
    OK(opencl_open(&context, &device, &error));
    real = context.cl, preamble = macro;
    context.cl.CreateProgramWithSource = create_spoilt;
    FloatSupport support = FLOATS_UNFIT;
    const bool is_fit = opencl_try_floats(&context, &support, why);
    assert_int_equal(is_fit, support != FLOATS_UNFIT);
    opencl_close(&context);
    return support;
}

TEST(flushed_subnormal_numbers_and_an_unfused_fma_are_found_out) {
    Error why;
    assert_int_equal(support_with("\n", &why), FLOATS_SUBNORMAL);
    const char *flushing = "#undef as_float\n"
                           "#define as_float(x) __builtin_astype((x) >> 23 ? (x) : 0U, float)\n";
    assert_int_equal(support_with(flushing, &why), FLOATS_FUSED);
    const char *unfused = "#undef fma\n#define fma(a, b, c) ((a) * (b) + (c))\n";
    assert_int_equal(support_with(unfused, &why), FLOATS_ROUNDED);
}

TEST(a_device_whose_results_are_off_by_a_bit_is_refused) {
    Error why;
    const char *off = "#undef as_uint\n#define as_uint(x) (__builtin_astype(x, uint) | 1)\n";
    assert_int_equal(support_with(off, &why), FLOATS_UNFIT);
    assert_non_null(strstr(why.message, "do not round as IEEE 754 says"));
}
