// What the host tells the OpenCL kernel of test.cl about a sweep. A kernel reads one of the plans.
#pragma once

#include "kernels/fibonacci/integer_ladder.h"
#include "kernels/fibonacci/triple_ladder.h"

typedef struct {
    LucasInteger integer;
    LucasTriple triple;
} TestPlan;
