// What the host tells the OpenCL kernel of test.cl about a sweep. A kernel reads one of the plans.
#pragma once

#include "kernels/arith/montgomery.h"
#include "kernels/arith/triple_power.h"

typedef struct {
    MontPlan mont;
    TriplePlan triple;
    int addend;
} TestPlan;
