// The host code of the trimod kernels on a GPU (see plan.h). It keeps the sieving primes and the
// period table on the card, cuts the range into windows, and deals the windows out to several
// streams. gpu_sieve.cuh lists a window's primes, and gpu_stages.cuh tests them.
#include <primesieve.h>

#include <algorithm>

#include "kernels/trimod/gpu_sieve.cuh"
#include "kernels/trimod/gpu_stages.cuh"

namespace {

// While rho's last few numbers hold up one stream's batch, the others keep the card busy.
constexpr uint32_t STREAMS = 5;

// A launch has this many blocks for each multiprocessor. Rho gets few, so that each lane has enough
// numbers to even out their costs.
constexpr uint32_t STAGE_BLOCKS = 16, SPLIT_BLOCKS = 2;

// A whole block strikes each prime below the first limit, and a warp each one below the second.
constexpr uint32_t BLOCK_PRIMES = 128, WARP_PRIMES = 2048;

constexpr unsigned SMALL_PRIME_BITS = 18;
static_assert(SEGMENT_BITS == 1 << SMALL_PRIME_BITS);

// A stream, and the memory that only its own launches touch.
struct Stream : GpuStream {
    GpuBuffer<uint32_t> starts, bitmap, counters;
    GpuBuffer<char> memory;
    Schedule schedule;
};

struct GpuEngine : TowerEngine {
    int device;
    uint32_t multiprocessors;
    GpuBudget budget;
    double seen;
    uint32_t *small_on_host;
    GpuBuffer<uint32_t> small, large, table;
    unsigned large_bits;      // The large sieving primes are listed up to 2^large_bits.
    uint32_t large_below[33]; // This many of them are below each power of two.
    uint32_t table_limit;
    GpuBuffer<TowerPlan> plan;
    GpuBuffer<TrialPrime> trial_primes;
    GpuBuffer<TowerMatches> matches;
    Stream streams[STREAMS];

    ~GpuEngine() {
        primesieve_free(small_on_host);
    }
};

uint32_t blocks_for(uint32_t items, uint32_t each) {
    return std::max((items + each - 1) / each, 1U);
}

// Every number below `end` that is not prime has a factor below 2 to the power of this.
unsigned root_bits(uint64_t end) {
    return (u128_bits(end - 1) + 1) / 2;
}

// Returns the small primes that can strike a number below `end`.
SmallPrimes small_primes(const GpuEngine &self, uint64_t end) {
    const uint32_t *first = self.small_on_host, *last = first + self.small.capacity;
    const double root = sqrt((double)end) + 1;
    auto below = [&](uint32_t limit) {
        return (uint32_t)(std::lower_bound(first, last, (uint32_t)fmin(limit, root)) - first);
    };
    return {self.small.items, below(BLOCK_PRIMES), below(WARP_PRIMES), below(SEGMENT_BITS)};
}

// Queues the listing of the primes from `begin` up to `end`, a range of at most WINDOW_NUMBERS.
cudaError_t queue_sieve(const GpuEngine &self, const Stream &stream, uint64_t begin, uint64_t end,
                        uint32_t *primes, uint32_t capacity) {
    SieveWindow w = {};
    w.first = begin | 1, w.bits = (uint32_t)(end / 2 - begin / 2);
    w.has_two = begin <= 2 && end > 2;
    w.small = small_primes(self, end), w.starts = stream.starts.items;
    w.large = self.large.items, w.large_count = self.large_below[root_bits(end)];
    w.bitmap = stream.bitmap.items;
    w.primes = primes, w.count = stream.counters.items, w.capacity = capacity;
    w.overflowed = &self.matches.items->overflowed;
    uint32_t blocks = blocks_for(w.small.count + w.large_count, SIEVE_THREADS);
    place_primes<<<blocks, SIEVE_THREADS, 0, stream.handle>>>(w);
    list_primes<<<blocks_for(w.bits, SEGMENT_BITS), SIEVE_THREADS, 0, stream.handle>>>(w);
    return cudaGetLastError();
}

cudaError_t list_large_primes(GpuEngine &self, unsigned bits) {
    if (bits <= self.large_bits) return cudaSuccess;
    const Stream &stream = self.streams[0];
    const double limit = ldexp(1, (int)bits);
    TRY(self.large.reserve((size_t)(limit * plan_most_density(limit))));
    TRY(cudaMemsetAsync(stream.counters.items, 0, sizeof(uint32_t), stream.handle));
    for (self.large_bits = SMALL_PRIME_BITS; self.large_bits < bits; self.large_bits++) {
        const uint64_t low = (uint64_t)1 << self.large_bits;
        const uint64_t step = self.budget.launch_size;
        for (uint64_t at = low; at < 2 * low; at += step)
            TRY(queue_sieve(self, stream, at, std::min(at + step, 2 * low), self.large.items,
                            (uint32_t)self.large.capacity));
        TRY(cudaMemcpyAsync(&self.large_below[self.large_bits + 1], stream.counters.items,
                            sizeof(uint32_t), cudaMemcpyDeviceToHost, stream.handle));
    }
    return cudaStreamSynchronize(stream.handle);
}

cudaError_t build_table(GpuEngine &self, uint32_t limit) {
    if (limit <= self.table_limit) return cudaSuccess;
    self.table_limit = 0;
    TRY(self.table.reserve(limit / 2));
    for (uint32_t first = 0, end; first < limit / 2; first = end) {
        end = std::min({3 * first + 1, limit / 2, first + self.budget.launch_size});
        fill_table<<<blocks_for(end - first, SEGMENT_WORDS), SIEVE_THREADS>>>(
            self.table.items, first, end, small_primes(self, 2 * (uint64_t)end));
    }
    TRY(cudaGetLastError());
    self.table_limit = limit;
    return cudaSuccess;
}

// Lays out each stream's memory for this request, and sets the length of the request's windows.
cudaError_t prepare_streams(GpuEngine &self, const TowerRequest &request, uint32_t table_limit,
                            uint64_t *window) {
    const size_t each = schedule_bytes_per_prime(&request, table_limit);
    const GpuWindow shape = plan_gpu_window(request.begin, request.end, self.budget.launch_size,
                                            self.budget.batch_bytes / STREAMS / each);
    const size_t capacity = shape.capacity;
    *window = shape.length;
    for (Stream &stream : self.streams) {
        TRY(stream.memory.reserve(capacity * each));
        PrimeBatch batch = {};
        batch.count = stream.counters.items, batch.capacity = (uint32_t)capacity;
        batch.table = {self.table.items, table_limit};
        batch.plan = self.plan.items, batch.trial_primes = self.trial_primes.items;
        batch.matches = self.matches.items;
        schedule_init(&stream.schedule, &request, batch, stream.memory.items);
    }
    return cudaSuccess;
}

template <bool FP64>
cudaError_t queue_batch(const GpuEngine &self, const Stream &stream, const TowerRequest &request,
                        uint64_t begin, uint64_t end) {
    const Schedule &schedule = stream.schedule;
    PrimeBatch batch = schedule.batch;
    batch.begin = begin;
    TRY(cudaMemsetAsync(batch.count, 0, schedule.counter_bytes, stream.handle));
    TRY(queue_sieve(self, stream, begin, end, batch.primes, batch.capacity));
    const uint32_t most = blocks_for(batch.capacity, STAGE_THREADS);
    const uint32_t blocks = std::min(most, self.multiprocessors * STAGE_BLOCKS);
    const uint32_t split_blocks = std::min(most, self.multiprocessors * SPLIT_BLOCKS);
    for (size_t i = 0; i < schedule.stage_count; i++) {
        const Stage &stage = schedule.stages[i];
        if (stage.kind == STAGE_TRIAL)
            trial_kernel<FP64>
                <<<blocks, STAGE_THREADS, 0, stream.handle>>>(batch, stage, request.trial->filter);
        else if (stage.kind == STAGE_TEST)
            test_kernel<FP64><<<blocks, STAGE_THREADS, 0, stream.handle>>>(batch, stage);
        else
            split_kernel<FP64><<<split_blocks, STAGE_THREADS, 0, stream.handle>>>(batch, stage);
    }
    residue_kernel<FP64><<<blocks, STAGE_THREADS, 0, stream.handle>>>(batch);
    return cudaGetLastError();
}

cudaError_t test_range(GpuEngine &self, const TowerRequest &request, TowerMatches *matches,
                       bool *cancelled) {
    const size_t counters = offsetof(TowerMatches, items);
    const uint32_t table_limit = plan_table_limit(&request, self.budget.table_limit, &self.seen);
    uint64_t window = 0;
    TRY(cudaSetDevice(self.device));
    TRY(self.plan.fill(request.plan, 1));
    TRY(self.trial_primes.fill(request.trial->primes, TRIAL_PRIMES));
    TRY(cudaMemset(self.matches.items, 0, counters));
    TRY(build_table(self, table_limit));
    TRY(prepare_streams(self, request, table_limit, &window));
    TRY(cudaDeviceSynchronize());
    TRY(list_large_primes(self, root_bits(request.end)));

    for (uint64_t at = request.begin, turn = 0; at < request.end; turn++) {
        const Stream &stream = self.streams[turn % STREAMS];
        TRY(gpu_rest(request.options->gentle && turn % STREAMS == 0));
        TRY(cudaStreamSynchronize(stream.handle));
        if ((*cancelled = flag_is_raised(request.options->cancel))) break;
        const uint64_t begin = at;
        at += std::min(window, request.end - at);
        TRY((request.fp64 ? queue_batch<true> : queue_batch<false>)(self, stream, request, begin,
                                                                    at));
    }
    TRY(cudaDeviceSynchronize());
    TRY(cudaMemcpy(matches, self.matches.items, counters, cudaMemcpyDeviceToHost));
    size_t stored = std::min<size_t>(matches->count, MAX_MATCHES);
    return cudaMemcpy(matches->items, self.matches.items->items, stored * sizeof(TowerMatch),
                      cudaMemcpyDeviceToHost);
}

ScanStatus run_gpu(TowerEngine *base, const TowerRequest *request, TowerMatches *matches,
                   Error *error) {
    GpuEngine &self = *static_cast<GpuEngine *>(base);
    bool cancelled = false;
    if (!gpu_succeeds(test_range(self, *request, matches, &cancelled), self.device, error))
        return SCAN_FAILED;
    return cancelled ? SCAN_CANCELLED : SCAN_DONE;
}

cudaError_t set_up(GpuEngine &self, const cudaDeviceProp &card) {
    self.run = run_gpu;
    self.multiprocessors = (uint32_t)card.multiProcessorCount;
    TRY(gpu_fp64_support(self.device, &self.fp64));
    size_t free_bytes = 0, all_bytes = 0, count = 0;
    TRY(cudaMemGetInfo(&free_bytes, &all_bytes));
    self.budget = plan_gpu_budget(free_bytes, self.multiprocessors);
    self.budget.launch_size = std::min(self.budget.launch_size, WINDOW_NUMBERS);

    self.small_on_host =
        static_cast<uint32_t *>(primesieve_generate_primes(3, SEGMENT_BITS, &count, UINT32_PRIMES));
    if (!self.small_on_host) return cudaErrorMemoryAllocation;
    TRY(self.small.fill(self.small_on_host, count));
    self.large_bits = SMALL_PRIME_BITS;
    TRY(self.matches.reserve(1));
    for (Stream &stream : self.streams) {
        TRY(stream.create());
        TRY(stream.starts.reserve(count));
        TRY(stream.counters.reserve(MAX_COUNTER_WORDS));
        TRY(stream.bitmap.reserve(WINDOW_NUMBERS / 64));
        TRY(cudaMemset(stream.bitmap.items, 0, stream.bitmap.capacity * sizeof(uint32_t)));
    }
    return cudaSuccess;
}

} // namespace

TowerEngine *trimod_open_cuda(const Device *device, Error *error) {
    return gpu_open(device, set_up, error);
}
