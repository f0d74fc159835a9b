// Sieving and testing runs of an arithmetic progression. The CPU and the GPU implement this.
//
// A sweep's candidates fall into WHEEL classes by their offset. A class is open if its candidates
// have an allowed residue mod 40 and are prime to 3, 7 and 11. Each open class is a progression
// of its own: it is sieved as a bitmap, and the survivors are tested and checked against the tags.
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"
#include "common/protocol/scan.h"

enum {
    WHEEL = 4 * 3 * 5 * 7 * 11,
    FIRST_SIEVING_PRIME = 13,
    MAX_OPEN_CLASSES = 1440, // 960, unless the step is a multiple of one of the wheel's primes
};

typedef struct SweepKernel SweepKernel;

// The candidates first + offset * step, for offsets below `count`. All are below 2^128.
typedef struct {
    uint64_t row;
    u128 first, step; // step is twice an odd prime
    uint64_t count;
    uint64_t open_mod_40; // bit r is set for each allowed residue r; eight at most
    bool two_sided;       // divisors can be -1 as well as 1, modulo the step
    int addend;           // The kernels for 2^p + addend read this: it is 1 or -1.
    uint32_t depth;       // primes below this may sieve, where they pay
    const SweepKernel *kernel;
} Sweep;

typedef struct {
    uint16_t items[MAX_OPEN_CLASSES];
    uint32_t count;
} OpenClasses;

typedef struct {
    uint64_t sweep, offset, residue;
} SweepMatch;

typedef struct {
    uint64_t walked; // candidates in open classes, counted as the bitmaps were read
    uint64_t count;  // may pass the limit; only that many are stored
    SweepMatch items[MAX_MATCHES];
} SweepMatches;

// Survivors of the CPU's sieve: the candidates first + index[i] * stride.
typedef struct {
    u128 first, stride;
    size_t count; // a multiple of POWER_LANES
    const uint32_t *index;
    uint64_t *residues; // the test fills these in
} SurvivorBatch;

typedef void CpuTest(const Sweep *sweep, const SurvivorBatch *batch);

// Queues one launch, and returns CUDA's status.
typedef struct GpuLaunch GpuLaunch;
typedef int GpuTest(const Sweep *sweep, const GpuLaunch *launch);

struct SweepKernel {
    const char *name;                          // what --kernel calls it; its widths share a name
    unsigned (*max_bits)(unsigned least_bits); // the most bits that a sweep from there may reach
    CpuTest *cpu;                              // one of these two is set
    GpuTest *gpu;
};

// A device's own struct begins with this one.
typedef struct Sweeper Sweeper;
struct Sweeper {
    const SweepKernel *kernels; // the first reaches 2^128
    size_t kernel_count;
    uint64_t longest; // the most candidates in one sweep
    uint64_t trial; // a few milliseconds' worth in an eighth of the classes, for timing the kernels
    uint32_t shallowest, deepest; // the depths to choose between

    // Fills a matches whose counts start at 0.
    ScanStatus (*run)(Sweeper *sweeper, const Sweep *sweeps, size_t count,
                      const ScanOptions *options, SweepMatches *matches, Error *error);
    void (*close)(Sweeper *sweeper);
};

Sweeper *sweeper_open_cpu(const Device *device, const SweepKernel *kernels, size_t count,
                          Error *error);
Sweeper *sweeper_open_cuda(const Device *device, const SweepKernel *kernels, size_t count,
                           Error *error);

// The open classes that hold any of the sweep's candidates, in ascending order.
void sweep_open_classes(const Sweep *sweep, OpenClasses *classes);

unsigned sweep_least_bits(const Sweep *sweep);
unsigned sweep_most_bits(const Sweep *sweep);

// The primes from FIRST_SIEVING_PRIME up to a limit.
typedef struct {
    uint32_t *items;
    size_t count;
} SievingPrimes;

bool sieving_primes_init(SievingPrimes *primes, uint32_t limit, Error *error);
uint32_t sieving_primes_below(const SievingPrimes *primes, uint64_t limit); // how many
void sieving_primes_clear(SievingPrimes *primes);

// How many candidates a class has, in a sweep of `count`.
PORTABLE uint32_t sweep_class_length(uint64_t count, uint32_t open_class) {
    return (uint32_t)((count + (WHEEL - 1) - open_class) / WHEEL);
}
