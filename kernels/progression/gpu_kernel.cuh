// The GPU kernel of every search over an arithmetic progression. A block sieves one segment of a
// class in shared memory (gpu_sieve.cuh), and then its warps test the survivors in full batches.
//
// The kernel is a template over the test, which is usually defined by SWEEP_TEST below. A test is a
// struct that is made from a sweep, is passed by value, and has these two functions:
//     Base base(u128 first, u128 stride) const;
//     void residues(const Base &, Batch batch, uint64_t *residues) const;
#pragma once

#include "kernels/progression/gpu_sieve.cuh"

// A warp tests this many survivors at a time.
constexpr uint32_t BATCH = 32 * POWER_LANES;
static_assert(BATCH <= LARGEST_BATCH, "the queue must have room for a batch");

// An entry of a warp's queue, given an address in shared memory.
static __device__ __forceinline__ volatile uint16_t *queue_entry(uint32_t address, uint32_t lane) {
    return static_cast<uint16_t *>(__cvta_shared_to_generic(address)) + threadIdx.x % 32 +
           32 * lane;
}

// A batch stays in the queue while it is tested. The rare steps that need its indices again read
// them again, which leaves their registers to the arithmetic.
struct Batch {
    uint32_t address, origin;

    __device__ uint32_t index(uint32_t lane) const {
        return origin + *queue_entry(address, lane);
    }
};

// A warp's share of the segment, and the queue that packs the share's survivors into full batches.
struct Survivors {
    static constexpr uint32_t ENTRY = sizeof(uint16_t);
    // These are addresses in shared memory. An entry is a bit's place, counted from `origin`.
    uint32_t queue, top;
    uint32_t origin, end; // The share starts at bit `origin` of the segment, and has `end` bits.
    uint32_t words;       // The share's address in shared memory.
    uint32_t at, alive;   // The first bit of this lane's word, and the survivors left in that word.

    __device__ Survivors(const Segment &s, uint32_t segment_bits) : alive(0) {
        uint32_t warp = threadIdx.x / 32;
        top = queue = shared_address(s) + segment_bits / 8 + warp * QUEUE * ENTRY;
        origin = s.words() * warp / BLOCK_WARPS * 32;
        end = min(s.words() * (warp + 1) / BLOCK_WARPS * 32, s.bits) - origin;
        words = shared_address(s) + origin / 8;
        at = threadIdx.x % 32 * 32 - 1024;
    }

    // These two are votes of the whole warp, which tells the compiler that the warp stays together.
    __device__ bool lacks_a_batch() const {
        return __any_sync(ALL_LANES, top < queue + BATCH * ENTRY);
    }
    __device__ bool is_empty() const {
        return __all_sync(ALL_LANES, top == queue);
    }

    // Queues more survivors. Call only when the queue holds less than one batch: it then cannot
    // overflow, however few bits the sieve struck. Returns false if the share is used up.
    __device__ bool refill() {
        bool moves = !alive && at + 1024 < end;
        if (moves) {
            at += 1024;
            uint32_t bits = min(end - at, 32U);
            alive = ~*static_cast<uint32_t *>(__cvta_shared_to_generic(words + at / 8)) &
                    ALL_LANES >> (32 - bits);
        }
        if (!__any_sync(ALL_LANES, moves || alive)) return false;
        uint32_t mine = min((uint32_t)__popc(alive), QUEUE_TAKE), upto = mine;
#pragma unroll
        for (uint32_t distance = 1; distance < 32; distance *= 2) add_from_below(upto, distance);
        uint32_t slot = top + (upto - mine) * ENTRY;
        top += __shfl_sync(ALL_LANES, upto, 31) * ENTRY;
#pragma unroll
        for (uint32_t i = 0; i < QUEUE_TAKE; i++) push(slot + i * ENTRY);
        __syncwarp();
        return true;
    }

    // Fills up the last batch with copies of the share's first bit, and returns how many real
    // survivors the batch has.
    __device__ uint32_t pad() {
        uint32_t count = (top - queue) / ENTRY;
        static_assert(2 * BATCH <= QUEUE, "a batch of padding must fit");
#pragma unroll
        for (uint32_t i = 0; i < POWER_LANES; i++) *queue_entry(top, i) = 0;
        top = queue + BATCH * ENTRY;
        __syncwarp();
        return count;
    }

    __device__ Batch pop_batch() {
        return {top -= BATCH * ENTRY, origin};
    }

    // Returns how many bits this lane has read: 32 for each move, less any past the share's end.
    __device__ uint32_t walked() const {
        uint32_t moves = (at + 1024) / 1024;
        return moves ? 32 * (moves - 1) + min(end - at, 32U) : 0;
    }

  private:
    // Takes one step of a prefix sum. The shuffle itself says whether there is a lane that far
    // below.
    static __device__ void add_from_below(uint32_t &sum, uint32_t distance) {
        asm volatile("{ .reg .pred exists; .reg .b32 below;"
                     "shfl.sync.up.b32 below | exists, %0, %1, 0, -1;"
                     "@exists add.u32 %0, %0, below; }"
                     : "+r"(sum)
                     : "r"(distance));
    }

    // Moves the highest survivor, if there is one, to the queue. No branch is taken.
    __device__ void push(uint32_t slot) {
        asm volatile("{ .reg .pred any; .reg .b32 bit, mask; setp.ne.u32 any, %0, 0;"
                     "bfind.u32 bit, %0; shl.b32 mask, 1, bit; xor.b32 %0, %0, mask;"
                     "add.u32 bit, bit, %2; @any st.shared.u16 [%1], bit; }"
                     : "+r"(alive)
                     : "r"(slot), "r"(at)
                     : "memory");
    }
};
static_assert((1 << POWER_INDEX_BITS) / BLOCK_WARPS + 32 <= 1 << 16, "a share must fit the queue");

// A thread's share of the large primes, which it strikes for the stream's next launch, a few before
// each batch of tests. The tests' arithmetic hides that memory traffic. A separate kernel could not
// run alongside, as it would find no free registers.
struct LargeShare {
    uint32_t next;

    static __device__ uint32_t threads() {
        return gridDim.x * gridDim.y * BLOCK_THREADS;
    }

    __device__ explicit LargeShare(const SieveArguments &a) {
        uint32_t block = blockIdx.y * gridDim.x + blockIdx.x, warp = threadIdx.x / 32;
        next = a.small_count + (warp * gridDim.x * gridDim.y + block) * 32 + threadIdx.x % 32;
    }

    __device__ void strike(const SieveArguments &a, uint32_t most) {
#pragma unroll 1
        for (; most && __any_sync(ALL_LANES, next < a.large_end); most--, next += threads())
            strike_large(a, a.ahead, next);
    }
};

// The values that all of a block's threads read.
template <class Test> struct BlockConstants {
    uint32_t tag_words[TAG_SLOTS]; // The tags' low words rule out nearly every candidate.
    typename Test::Base base;
    uint64_t offset; // The place of the segment's first candidate in the sweep.
};

// Tests one batch from the queue, and records its matches. The first `count` entries are survivors,
// and any others are padding.
template <class Test>
static __device__ __forceinline__ void test_batch(const SieveArguments &a, const Test &test,
                                                  const BlockConstants<Test> &constants,
                                                  Batch batch, uint32_t count) {
    uint64_t residues[POWER_LANES];
    test.residues(constants.base, batch, residues);
    bool is_near = false;
#pragma unroll
    for (uint32_t i = 0; i < POWER_LANES; i++) {
        uint32_t word = (uint32_t)residues[i];
        is_near |= !((word ^ constants.tag_words[word % TAG_SLOTS]) & a.tag_mask);
    }
    if (!__any_sync(ALL_LANES, is_near)) return;
#pragma unroll
    for (uint32_t i = 0; i < POWER_LANES; i++) {
        uint32_t place = threadIdx.x % 32 + 32 * i;
        if (!tags_match(&a.tags, residues[i]) || place >= count) continue;
        uint64_t slot = atomicAdd((unsigned long long *)&a.matches->count, 1);
        uint64_t offset = constants.offset + WHEEL * batch.index(i);
        if (slot < MAX_MATCHES) a.matches->items[slot] = {a.sweep, offset, residues[i]};
    }
}

template <class Test>
static __global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS_PER_SM)
    sieve_and_test(const IN_PLACE SieveArguments a, const IN_PLACE Test test) {
    extern __shared__ __align__(16) uint32_t shared[];
    __shared__ BlockConstants<Test> constants;

    Segment s = {a.classes[a.now.first + blockIdx.y], blockIdx.x * a.segment_bits, 0, shared};
    uint32_t length = a.class_length + (s.open_class < a.longer_classes);
    s.bits = length > s.start ? min(length - s.start, a.segment_bits) : 0;
    if (threadIdx.x < TAG_SLOTS)
        constants.tag_words[threadIdx.x] = (uint32_t)a.tags.slots[threadIdx.x];
    if (threadIdx.x == 0) {
        constants.offset = s.open_class + (uint64_t)WHEEL * s.start;
        constants.base = test.base(a.first + constants.offset * a.step, WHEEL * a.step);
    }
    sieve_segment(a, s);

    LargeShare large(a);
    Survivors survivors(s, a.segment_bits);
    for (bool last = false; !last;) {
        while (!last && survivors.lacks_a_batch()) last = !survivors.refill();
        large.strike(a, last ? UINT32_MAX : a.large_burst);
        if (last && survivors.is_empty()) break;
        uint32_t count = last ? survivors.pad() : BATCH;
        test_batch(a, test, constants, survivors.pop_batch(), count);
        __syncwarp(); // Only now may a refill overwrite the batch.
    }

    uint32_t walked = survivors.walked();
    for (int distance = 16; distance; distance /= 2)
        walked += __shfl_xor_sync(ALL_LANES, walked, distance);
    if (threadIdx.x % 32 == 0) atomicAdd((unsigned long long *)&a.matches->walked, walked);
}

// This is the GpuTest of a kernel's row in its table.
template <class Test> static int launch_test(const Sweep *sweep, const GpuLaunch *launch) {
    const SieveArguments &a = launch->arguments;
    size_t shared_bytes = block_shared_bytes(a.segment_bits);
    cudaError_t status = cudaFuncSetAttribute(
        sieve_and_test<Test>, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared_bytes);
    if (status != cudaSuccess) return status;
    dim3 grid(a.segments, a.now.count);
    sieve_and_test<<<grid, BLOCK_THREADS, shared_bytes, launch->stream>>>(a, Test(sweep));
    return cudaGetLastError();
}

// Defines the struct that sieve_and_test needs, from the three steps of one kind of arithmetic (see
// kernels/arith/power.h). Each step is an expression:
//     make_plan       runs on the host, and may use `sweep`
//     make_base       runs once a block, and may use `plan`, `first` and `stride`
//     find_residues   may use `plan`, `base` and `index`, and fills in `residues`
#define SWEEP_TEST(Name, Plan, make_plan, TestBase, make_base, find_residues)                      \
    struct Name {                                                                                  \
        using Base = TestBase;                                                                     \
        Plan plan;                                                                                 \
        explicit Name(const Sweep *sweep) : plan(make_plan) {}                                     \
        __device__ Base base(u128 first, u128 stride) const {                                      \
            return make_base;                                                                      \
        }                                                                                          \
        __device__ void residues(const Base &base, Batch batch, uint64_t *residues) const {        \
            uint32_t index[POWER_LANES];                                                           \
            UNROLL                                                                                 \
            for (uint32_t i = 0; i < POWER_LANES; i++) index[i] = batch.index(i);                  \
            find_residues;                                                                         \
        }                                                                                          \
    }
