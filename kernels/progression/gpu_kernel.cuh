// The GPU kernel: a block sieves one segment in shared memory, then its warps test the survivors.
//
// It is a template over the test, a struct that is passed by value and has
//     Base base(u128 first, u128 stride) const;
//     void residues(const Base &, const uint32_t *index, uint64_t *residues) const;
#pragma once

#include "kernels/progression/gpu_sieve.cuh"

// A warp's share of the segment, and the queue that packs its survivors into full batches.
struct Survivors {
    uint16_t *queue;      // bits, counted from `origin`
    uint32_t origin, end; // the share, in bits
    uint32_t at, alive;   // this lane's word, by its first bit, and the survivors still in it
    uint32_t queued, walked;

    __device__ Survivors(const Segment &s, uint16_t *queues) : alive(0), queued(0), walked(0) {
        uint32_t warp = threadIdx.x / 32;
        queue = queues + warp * QUEUE;
        origin = s.words() * warp / BLOCK_WARPS * 32;
        end = min(s.words() * (warp + 1) / BLOCK_WARPS * 32, s.bits);
        at = origin + threadIdx.x % 32 * 32 - 1024;
    }

    // These two are votes, which tells the compiler that the warp stays together.
    __device__ bool needs_refill() const {
        return __any_sync(ALL_LANES, queued < BATCH && (alive || at + 1024 < end));
    }
    __device__ bool is_empty() const {
        return __all_sync(ALL_LANES, !queued);
    }

    // Needs queued < BATCH, and then cannot overflow however few bits the sieve struck.
    __device__ void refill(const Segment &s) {
        if (!alive && at + 1024 < end) {
            at += 1024;
            uint32_t in_range = ALL_LANES >> (32 - min(end - at, 32U));
            walked += (uint32_t)__popc(in_range);
            alive = ~s.struck[at / 32] & in_range;
        }
        uint32_t mine = min((uint32_t)__popc(alive), QUEUE_TAKE), upto = mine;
#pragma unroll
        for (uint32_t distance = 1; distance < 32; distance *= 2) {
            uint32_t below = __shfl_up_sync(ALL_LANES, upto, distance);
            if (threadIdx.x % 32 >= distance) upto += below;
        }
#pragma unroll 1
        for (uint32_t slot = queued + upto - mine; slot < queued + upto; slot++) {
            uint32_t bit = 31 - (uint32_t)__clz((int)alive);
            queue[slot] = (uint16_t)(at - origin + bit);
            alive ^= 1U << bit;
        }
        queued += __shfl_sync(ALL_LANES, upto, 31);
        __syncwarp();
    }
};
static_assert((1 << POWER_INDEX_BITS) / BLOCK_WARPS + 32 <= 1 << 16, "a share must fit the queue");

// A thread's share of the large primes, which it strikes for the next launch, one between each two
// batches. The arithmetic hides that traffic; a kernel of its own would find no registers to run
// in.
struct LargeShare {
    uint32_t next, rounds_left;

    static __device__ uint32_t threads() {
        return gridDim.x * gridDim.y * BLOCK_THREADS;
    }

    __device__ explicit LargeShare(const SieveArguments &a) : rounds_left(a.large_rounds) {
        uint32_t block = blockIdx.y * gridDim.x + blockIdx.x, warp = threadIdx.x / 32;
        next = (warp * gridDim.x * gridDim.y + block) * 32 + threadIdx.x % 32;
    }

    __device__ void strike_one(const SieveArguments &a) {
        strike_large(a, a.ahead, a.small_count + next);
        next += threads();
        rounds_left--;
    }
};

template <class Test>
static __device__ __forceinline__ void test_batch(const SieveArguments &a, const Test &test,
                                                  const typename Test::Base &base, const Tags &tags,
                                                  const Segment &s, Survivors &survivors) {
    uint32_t lane = threadIdx.x % 32, taken = min(survivors.queued, BATCH), index[POWER_LANES];
    survivors.queued -= taken;
#pragma unroll
    for (uint32_t i = 0; i < POWER_LANES; i++)
        index[i] =
            survivors.origin + survivors.queue[survivors.queued + min(lane + 32 * i, taken - 1)];
    __syncwarp();
    uint64_t residues[POWER_LANES];
    test.residues(base, index, residues);
#pragma unroll
    for (uint32_t i = 0; i < POWER_LANES; i++) {
        if (!tags_match(&tags, residues[i]) || lane + 32 * i >= taken) continue;
        uint64_t slot = atomicAdd((unsigned long long *)&a.harvest->match_count, 1);
        uint64_t offset = s.open_class + (uint64_t)WHEEL * (s.start + index[i]);
        if (slot < MAX_MATCHES) a.harvest->matches[slot] = {a.sweep, offset, residues[i]};
    }
}

template <class Test>
static __global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS_PER_SM)
    sieve_and_test(const IN_PLACE SieveArguments a, const IN_PLACE Test test) {
    extern __shared__ __align__(16) uint32_t shared[];
    __shared__ Tags tags;
    __shared__ typename Test::Base base;

    Segment s = {a.classes[a.now.first + blockIdx.y], blockIdx.x * a.segment_bits, 0, shared};
    uint32_t length = sweep_class_length(a.count, s.open_class);
    s.bits = length > s.start ? min(length - s.start, a.segment_bits) : 0;
    if (threadIdx.x == 0) {
        tags = a.tags;
        base = test.base(a.first + (s.open_class + (uint64_t)WHEEL * s.start) * a.step,
                         WHEEL * a.step);
    }
    sieve_segment(a, s);

    LargeShare large(a);
    Survivors survivors(s, reinterpret_cast<uint16_t *>(shared + a.segment_bits / 32));
    for (;;) {
        while (survivors.needs_refill()) survivors.refill(s);
        if (survivors.is_empty()) break;
        if (large.rounds_left) large.strike_one(a);
        test_batch(a, test, base, tags, s, survivors);
    }
    while (large.rounds_left) large.strike_one(a);

    uint32_t walked = survivors.walked;
    for (int distance = 16; distance; distance /= 2)
        walked += __shfl_xor_sync(ALL_LANES, walked, distance);
    if (threadIdx.x % 32 == 0) atomicAdd((unsigned long long *)&a.harvest->walked, walked);
}

// The body of a GpuTest.
template <class Test> static int launch_test(const Test &test, const GpuLaunch *launch) {
    const SieveArguments &a = launch->arguments;
    size_t shared_bytes = block_shared_bytes(a.segment_bits);
    cudaError_t status = cudaFuncSetAttribute(
        sieve_and_test<Test>, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared_bytes);
    if (status != cudaSuccess) return status;
    dim3 grid(a.segments, a.now.count);
    sieve_and_test<<<grid, BLOCK_THREADS, shared_bytes, launch->stream>>>(a, test);
    return cudaGetLastError();
}
