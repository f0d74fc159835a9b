// The interface to the sieve that the searches over q = 2kp +- 1 share. A sweep is a run of
// candidates in one arithmetic progression, and a sweeper sieves and tests sweeps on one device.
// kernels/powers/ and kernels/fibonacci/ supply the tests.
//
// A sweep's candidates fall into WHEEL classes by their offset. A class is open if its candidates
// have an allowed residue mod 40 and are prime to 3, 7 and 11. Each open class is a progression
// of its own: it is sieved as a bitmap, and the survivors are tested and checked against the tags.
//
//     roots.h    where a sieving prime strikes in each class
//     tuning.c   choosing a sweep's kernel and sieve depth
//     cpu.c      the CPU's sweeper; cpu_sieve.c is its sieve, and cpu_kernels.h builds its kernels
//     layout.c   cutting a sweep into a GPU's launches and segments
//     gpu.cu     CUDA's sweeper; gpu_sieve.cuh is its sieve, and gpu_kernel.cuh its kernel
//     opencl.c   OpenCL's sweeper; sieve.cl is its sieve, and kernel.cl its kernel
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"
#include "common/protocol/scan.h"
#include "kernels/progression/wheel.h"

typedef struct SweepKernel SweepKernel;

// A sweep's candidates are first + offset * step, for each offset below `count`. All are below
// 2^128. A wide sweep has a multiplier m, and its candidates may be of any size: `first` is then a
// value of k, the step is 1, and the candidates are k m + 1.
typedef struct {
    // The row is the exponent or index of the number whose factors are sought.
    uint64_t row;
    u128 first, step; // The step is twice an odd prime.
    uint64_t count;
    uint64_t open_mod_40; // Bit r is set for each allowed residue r. At most eight are.
    bool two_sided;       // A divisor can be -1 as well as 1, modulo the step.
    int addend;           // The kernels for 2^p + addend read this: it is 1 or -1.
    uint32_t depth;       // Primes below this may sieve, where that saves time.
    const SweepKernel *kernel;
    Multiplier multiplier; // Its bits are 0 unless the sweep is wide.
    bool has_only_odd_k;   // In a wide sweep, this closes the classes of even k.
} Sweep;

typedef struct {
    uint16_t items[MAX_OPEN_CLASSES];
    uint32_t count;
} OpenClasses;

typedef struct {
    uint64_t walked; // The candidates in open classes, counted as the bitmaps are read.
    uint64_t count;  // This may pass MAX_MATCHES, but only that many are stored.
    SweepMatch items[MAX_MATCHES];
} SweepMatches;

// Some survivors of the CPU's sieve, which are the candidates first + index[i] * stride.
typedef struct {
    u128 first, stride;
    size_t count; // The count is a multiple of POWER_LANES.
    const uint32_t *index;
    uint64_t *residues; // The test fills these in.
} SurvivorBatch;

typedef void CpuTest(const Sweep *sweep, const SurvivorBatch *batch);

// A GpuTest queues one launch, and returns CUDA's status.
typedef struct GpuLaunch GpuLaunch;
typedef int GpuTest(const Sweep *sweep, const GpuLaunch *launch);

// An OpenClTest queues one launch.
typedef struct OpenClLaunch OpenClLaunch;
typedef bool OpenClTest(const Sweep *sweep, const OpenClLaunch *launch, Error *error);

struct SweepKernel {
    const char *name; // The name for --kernel. All widths of one kind of arithmetic share it.
    // Returns the most bits that a sweep's candidates may have, given the least.
    unsigned (*max_bits)(unsigned least_bits);
    CpuTest *cpu; // Only one of these three is set.
    GpuTest *gpu;
    OpenClTest *opencl;
};

// A family's kernels on one device. Each back end's own struct begins with this one.
typedef struct Sweeper Sweeper;
struct Sweeper {
    const SweepKernel *kernels; // The first kernel works up to 2^128.
    size_t kernel_count;
    uint64_t longest; // A sweep may have at most this many candidates.
    // A sweep for timing a kernel has this many. With an eighth of the usual classes open, it takes
    // a few milliseconds.
    uint64_t trial;
    uint32_t shallowest, deepest; // Tuning picks a sieve depth between these two.
    uint64_t launches;            // A GPU counts its launches here. No result depends on the count.

    // Sieves and tests the sweeps, and fills in `matches`, whose two counts must start at 0.
    ScanStatus (*run)(Sweeper *sweeper, const Sweep *sweeps, size_t count,
                      const ScanOptions *options, SweepMatches *matches, Error *error);
    void (*close)(Sweeper *sweeper);
};

// A family calls these with its table of kernels for the back end.
Sweeper *sweeper_open_cpu(const Device *device, const SweepKernel *kernels, size_t count,
                          Error *error);
Sweeper *sweeper_open_cuda(const Device *device, const SweepKernel *kernels, size_t count,
                           Error *error);

// Lists the open classes that hold any of the sweep's candidates, in ascending order.
void sweep_open_classes(const Sweep *sweep, OpenClasses *classes);

// These return the sizes of the first and last candidates of a sweep that is not wide.
unsigned sweep_least_bits(const Sweep *sweep);
unsigned sweep_most_bits(const Sweep *sweep);

// Lowers a GPU multiprocessor's bytes of shared memory to $DIVVY_SHARED_KIB, if that is set. A
// large card then sieves in the shorter segments of a smaller one, so that they can be tested and
// timed.
bool sweep_limit_shared(size_t *bytes, Error *error);

// The primes from FIRST_SIEVING_PRIME up to a limit.
typedef struct {
    uint32_t *items;
    size_t count;
} SievingPrimes;

bool sieving_primes_init(SievingPrimes *primes, uint32_t limit, Error *error);
uint32_t sieving_primes_below(const SievingPrimes *primes, uint64_t limit); // Counts them.
void sieving_primes_clear(SievingPrimes *primes);
