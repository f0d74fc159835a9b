// Runs the trial of float_trial.h on a device and on the host, and compares the results. That is
// also how a device is checked before it is chosen, since the trial needs its compiler and its
// memory.
#include "kernels/opencl/floats.h"

#include "common/base/random.h"
#include "kernels/backends.h"
#include "kernels/opencl/float_trial.h"

static const char SOURCE[] = {
#include "kernels/opencl/floats.cl.inc"
    0};

// A wrong rounding shows in about one trial in four.
enum { TRIALS = 1024 };

static float random_float(Random *random) {
    return 1 + (float)random_below(random, 1 << 23) * 0x1p-23F;
}

static bool run_trials(OpenClContext *context, const FloatOperands *operands, FloatResults *results,
                       Error *error) {
    cl_command_queue queue = opencl_create_queue(context, error);
    if (!queue) return false;
    cl_mem in = NULL, out = NULL;
    const OpenClArgument arguments[] = {OPENCL_BUFFER(in), OPENCL_BUFFER(out)};
    const OpenClCall call = {
        {SOURCE, "try_floats", {""}}, arguments, COUNT_OF(arguments), TRIALS, 1, NULL};
    const bool ok = opencl_allocate(context, &in, TRIALS * sizeof *operands, operands, error) &&
                    opencl_allocate(context, &out, TRIALS * sizeof *results, NULL, error) &&
                    opencl_call(context, queue, &call, error) &&
                    opencl_succeeds(context,
                                    context->cl.EnqueueReadBuffer(queue, out, CL_TRUE, 0,
                                                                  TRIALS * sizeof *results, results,
                                                                  0, NULL, NULL),
                                    error);
    opencl_free(context, &in);
    opencl_free(context, &out);
    context->cl.ReleaseCommandQueue(queue);
    return ok;
}

static FloatSupport judge_trial(FloatOperands operands, const FloatResults *got) {
    const FloatResults right = float_trial(operands);
    const bool is_close = fabs((double)got->reciprocal * operands.a - 1) <= 0x1p-23;
    if (!is_close || memcmp(got->rounded, right.rounded, sizeof right.rounded) != 0)
        return FLOATS_UNFIT;
    if (memcmp(got->fused, right.fused, sizeof right.fused) != 0) return FLOATS_ROUNDED;
    if (memcmp(got->subnormal, right.subnormal, sizeof right.subnormal) != 0) return FLOATS_FUSED;
    return FLOATS_SUBNORMAL;
}

bool opencl_try_floats(OpenClContext *context, FloatSupport *support, Error *error) {
    FloatOperands operands[TRIALS];
    FloatResults results[TRIALS];
    Random random = random_seeded(1);
    for (size_t i = 0; i < TRIALS; i++) {
        operands[i].a = random_float(&random), operands[i].b = random_float(&random);
        operands[i].c = i % 2 ? random_float(&random) : -random_float(&random);
        operands[i].word = (uint32_t)random_below(&random, UINT32_MAX);
    }
    if (!run_trials(context, operands, results, error)) return false;
    // A driver that does not promise subnormal numbers may keep them in one kernel and not the
    // next.
    *support = context->facts.floats & CL_FP_DENORM ? FLOATS_SUBNORMAL : FLOATS_FUSED;
    for (size_t i = 0; i < TRIALS; i++) {
        const FloatSupport shown = judge_trial(operands[i], &results[i]);
        *support = LESSER(*support, shown);
    }
    return *support != FLOATS_UNFIT || FAIL(error, ERROR_INPUT,
                                            "its floats do not round as IEEE 754 says, which every "
                                            "kernel needs: try another driver");
}

bool opencl_check(const Device *device, Error *why) {
    OpenClContext context;
    FloatSupport support;
    const bool ok =
        opencl_open(&context, device, why) && opencl_try_floats(&context, &support, why);
    opencl_close(&context);
    return ok;
}
