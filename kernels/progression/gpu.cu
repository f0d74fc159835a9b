// The host code of the GPU's sweeper (see sweep.h). It sizes the buffers for the card, divides each
// sweep's open classes into launches, and deals the launches out to several streams. The kernel
// that they run is in gpu_kernel.cuh.
#include "kernels/progression/gpu_launch.cuh"

namespace {

// A launch has from half a block to one block for each multiprocessor, so several must be under way
// at once to fill the card. Fewer streams than this gain nothing.
constexpr uint32_t STREAMS = 6;

// Past this, a prime removes too few candidates to pay for reading its root. On an H100, 2^27 gains
// the fp32 kernel 0.4% for twice the memory, and 2^28 is slower.
constexpr uint32_t DEEPEST = 1 << 26;

// The host sleeps on an event after this many launches on a stream. If it filled CUDA's queue
// instead, it would spin, and a scan would be slow to cancel.
constexpr uint32_t LAUNCHES_PER_EVENT = 4;

// Under --gentle the card rests after this many launches, which take about 6 ms on an H100.
constexpr uint32_t LAUNCHES_PER_REST = 3 * STREAMS;

// Without large primes there is no bitmap to keep in the cache, and a launch can be larger.
constexpr uint32_t SHALLOW_LAUNCH_FACTOR = 8;

// A stream, and the memory that only its own launches touch.
struct Stream : GpuStream {
    cudaEvent_t events[2];
    uint64_t launches;
    GpuBuffer<Root> roots;
    GpuBuffer<uint16_t> classes;
    GpuBuffer<uint32_t> bitmaps; // There are two: one is read while the other is struck.

    ~Stream() {
        for (cudaEvent_t event : events)
            if (event) cudaEventDestroy(event);
    }
};

struct GpuSweeper : Sweeper {
    int device;
    size_t shared_bytes; // A multiprocessor has this much shared memory.
    uint32_t segment_bits, launch_segments;
    SievingPrimes primes;
    GpuBuffer<uint32_t> device_primes;
    GpuBuffer<uint4> patterns;
    GpuBuffer<SweepMatches> matches;
    Stream streams[STREAMS];

    ~GpuSweeper() {
        sieving_primes_clear(&primes);
    }

    size_t bitmap_words() const {
        return (size_t)launch_segments * segment_bits / 32;
    }
};

constexpr uint32_t SETUP_THREADS = 256;

// Each block fills in the table of one small prime's multiples. The last block's table is blank.
__global__ void draw_patterns(const uint32_t *primes, uint32_t *patterns) {
    const uint32_t words = PATTERN_LENGTH * PATTERN_BITS / 32;
    for (uint32_t w = threadIdx.x; w < words; w += SETUP_THREADS) {
        uint32_t word = 0;
        for (uint32_t bit = 0; bit < 32 && blockIdx.x < PATTERN_PRIMES; bit++)
            word |= (uint32_t)((32 * w + bit) % primes[blockIdx.x] == 0) << bit;
        patterns[blockIdx.x * words + w] = word;
    }
}

// Finds where each prime strikes in a sweep, and copies the list of open classes to the card.
__global__ void find_roots(RootSeed seed, const IN_PLACE OpenClasses open,
                           const IN_PLACE SieveArguments a, const uint32_t *primes, Root *roots,
                           uint16_t *classes) {
    uint32_t i = blockIdx.x * SETUP_THREADS + threadIdx.x;
    if (i < open.count) classes[i] = open.items[i];
    if (i >= a.prime_count) return;
    roots[i] = i < PATTERN_PRIMES  ? root_pattern(&seed, primes[i], a.segment_bits, PATTERN_BITS)
               : i < a.small_count ? root_small(&seed, primes[i], a.segment_bits)
                                   : root_large(&seed, primes[i]);
}

// Each launch strikes the large primes for the next one on its stream. A stream's first launch in a
// sweep has none before it, so this kernel does that work.
__global__ void strike_first(const IN_PLACE SieveArguments a) {
    strike_large(a, a.now, a.small_count + blockIdx.x * SETUP_THREADS + threadIdx.x);
}

cudaError_t prepare_stream(const GpuSweeper &self, const Stream &stream, const Sweep &sweep,
                           const OpenClasses &open, const SieveArguments &a) {
    uint32_t blocks = GREATER(a.prime_count, open.count) / SETUP_THREADS + 1;
    find_roots<<<blocks, SETUP_THREADS, 0, stream.handle>>>(
        root_seed(&sweep), open, a, self.device_primes.items, stream.roots.items,
        stream.classes.items);
    TRY(cudaGetLastError());
    if (a.prime_count == a.small_count) return cudaSuccess;
    // Launches wipe what they read, but a cancelled sweep leaves strikes behind.
    TRY(cudaMemsetAsync(stream.bitmaps.items, 0, 2 * self.bitmap_words() * sizeof(uint32_t),
                        stream.handle));
    strike_first<<<blocks, SETUP_THREADS, 0, stream.handle>>>(a);
    return cudaGetLastError();
}

// Keeps the host from running more than two events ahead of a stream.
cudaError_t pace(Stream &stream) {
    if (++stream.launches % LAUNCHES_PER_EVENT) return cudaSuccess;
    uint64_t turn = stream.launches / LAUNCHES_PER_EVENT;
    TRY(cudaEventRecord(stream.events[turn % 2], stream.handle));
    return cudaEventSynchronize(stream.events[(turn + 1) % 2]);
}

// Fills in the arguments that are the same for all of a sweep's launches.
SieveArguments plan_sweep(const GpuSweeper &self, const Sweep &sweep, const ScanOptions &options) {
    uint32_t length = sweep_class_length(sweep.count, 0);
    // A prime is worth finding its place in every class if it strikes about one class in four. A
    // wide candidate's test takes ten to a hundred times as long, so there it may strike fewer.
    const uint64_t classes_a_strike = sweep.multiplier.bits ? 64 : 4;
    uint64_t limit =
        options.sieve_limit ? options.sieve_limit : LESSER(sweep.depth, classes_a_strike * length);
    if (!options.sieve_limit && length <= self.segment_bits)
        limit = LESSER(limit, self.segment_bits);

    SieveArguments a = {};
    a.first = sweep.first, a.step = sweep.step;
    a.class_length = (uint32_t)(sweep.count / WHEEL),
    a.longer_classes = (uint32_t)(sweep.count % WHEEL);
    a.segment_bits = self.segment_bits;
    a.segments = (length + self.segment_bits - 1) / self.segment_bits;
    a.prime_count = GREATER(sieving_primes_below(&self.primes, limit), PATTERN_PRIMES);
    a.small_count = LESSER(sieving_primes_below(&self.primes, self.segment_bits), a.prime_count);
    a.class_bits = a.segments * a.segment_bits;
    a.patterns = self.patterns.items;
    a.tags = options.tags, a.tag_mask = (uint32_t)tags_mask(&options.tags);
    a.matches = self.matches.items;
    return a;
}

// The deepest sieve's roots take 380 MB, so room is made only when a sweep needs it. The launches
// that use the old room must end first, so it grows by doubling.
cudaError_t reserve_roots(GpuSweeper &self, uint32_t prime_count) {
    const size_t room = LESSER((size_t)1 << u128_bits(prime_count), (size_t)self.primes.count);
    for (Stream &stream : self.streams) {
        if (stream.roots.capacity < room) TRY(cudaDeviceSynchronize());
        TRY(stream.roots.reserve(room));
    }
    return cudaSuccess;
}

cudaError_t queue_sweep(GpuSweeper &self, const Sweep &sweep, size_t number,
                        const ScanOptions &options, bool *cancelled) {
    OpenClasses open = {};
    sweep_open_classes(&sweep, &open);
    GpuLaunch launch = {plan_sweep(self, sweep, options), nullptr};
    SieveArguments &a = launch.arguments;
    a.sweep = number;
    TRY(reserve_roots(self, a.prime_count));
    bool deep = a.prime_count > a.small_count;
    uint32_t per_launch = self.launch_segments * (deep ? 1 : SHALLOW_LAUNCH_FACTOR) / a.segments;

    // Launch n strikes the bitmap that launch n + STREAMS reads, so the two must share a stream.
    // The count of all launches, which could wrap, only picks the stream that a sweep starts on.
    const uint32_t first_stream = (uint32_t)(self.launches % STREAMS);
    for (uint32_t n = 0; n * per_launch < open.count; n++) {
        if ((*cancelled = flag_is_raised(options.cancel))) break;
        Stream &stream = self.streams[(first_stream + n) % STREAMS];
        self.launches++;
        auto group = [&](uint32_t of_launch) {
            uint32_t first = LESSER(of_launch * per_launch, open.count);
            return ClassGroup{first, LESSER(per_launch, open.count - first),
                              stream.bitmaps.items + of_launch / STREAMS % 2 * self.bitmap_words()};
        };
        a.roots = stream.roots.items, a.classes = stream.classes.items;
        a.now = group(n), a.ahead = group(n + STREAMS);
        uint32_t threads = a.now.count * a.segments * BLOCK_THREADS;
        uint32_t rounds = (a.prime_count - a.small_count) / threads;
        a.large_end = a.ahead.count ? a.prime_count : 0;
        // At least one bit in eight survives the sieve. Even with that few batches, a thread must
        // have struck all its large primes by the last.
        a.large_burst = rounds / (a.segment_bits / 8 / BLOCK_WARPS / LARGEST_BATCH) + 1;
        launch.stream = stream.handle;
        if (n < STREAMS) TRY(prepare_stream(self, stream, sweep, open, a));
        TRY(sweep.kernel->gpu(&sweep, &launch));
        TRY(gpu_rest(options.gentle && self.launches % LAUNCHES_PER_REST == 0));
        TRY(pace(stream));
    }
    return cudaSuccess;
}

cudaError_t run_sweeps(GpuSweeper &self, const Sweep *sweeps, size_t count,
                       const ScanOptions &options, SweepMatches *matches, bool *cancelled) {
    const size_t counters = offsetof(SweepMatches, items);
    TRY(cudaSetDevice(self.device));
    TRY(cudaMemset(self.matches.items, 0, counters));
    TRY(cudaDeviceSynchronize());
    for (size_t i = 0; i < count && !*cancelled; i++)
        TRY(queue_sweep(self, sweeps[i], i, options, cancelled));
    TRY(cudaDeviceSynchronize());
    TRY(cudaMemcpy(matches, self.matches.items, counters, cudaMemcpyDeviceToHost));
    size_t stored = LESSER(matches->count, (uint64_t)MAX_MATCHES);
    return cudaMemcpy(matches->items, self.matches.items->items, stored * sizeof(SweepMatch),
                      cudaMemcpyDeviceToHost);
}

ScanStatus run_gpu(Sweeper *base, const Sweep *sweeps, size_t count, const ScanOptions *options,
                   SweepMatches *matches, Error *error) {
    GpuSweeper &self = *static_cast<GpuSweeper *>(base);
    bool cancelled = false;
    cudaError_t status = run_sweeps(self, sweeps, count, *options, matches, &cancelled);
    if (!gpu_succeeds(status, self.device, error)) return SCAN_FAILED;
    if (cancelled) return SCAN_CANCELLED;
    return matches->count > scan_match_limit(options) ? SCAN_FULL : SCAN_DONE;
}

cudaError_t read_card(GpuSweeper &self, const cudaDeviceProp &card) {
    self.shared_bytes = card.sharedMemPerMultiprocessor;
    self.launch_segments = LESSER((uint32_t)card.multiProcessorCount, (uint32_t)ROOT_MAX_SEGMENTS);
    return cudaSuccess;
}

// Sizes the segments and sweeps for the card.
bool choose_shape(GpuSweeper &self, Error *error) {
    if (!sweep_limit_shared(&self.shared_bytes, error)) return false;
    // This is for static shared memory, and what CUDA keeps for a block.
    const size_t overhead = 2048;
    self.segment_bits = 1 << POWER_INDEX_BITS;
    while (BLOCKS_PER_SM * (block_shared_bytes(self.segment_bits) + overhead) > self.shared_bytes)
        self.segment_bits /= 2;

    self.shallowest = self.segment_bits, self.deepest = DEEPEST;
    self.longest = (uint64_t)WHEEL * self.launch_segments * self.segment_bits;
    self.trial = (uint64_t)WHEEL * self.launch_segments * self.segment_bits / 32;
    return true;
}

cudaError_t allocate(GpuSweeper &self) {
    TRY(self.matches.reserve(1));
    TRY(self.device_primes.fill(self.primes.items, self.primes.count));
    for (Stream &stream : self.streams) {
        TRY(stream.create());
        for (cudaEvent_t &event : stream.events)
            TRY(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming));
        TRY(stream.classes.reserve(MAX_OPEN_CLASSES));
        TRY(stream.bitmaps.reserve(2 * self.bitmap_words()));
    }
    TRY(self.patterns.reserve((PATTERN_PRIMES + 1) * PATTERN_LENGTH));
    draw_patterns<<<PATTERN_PRIMES + 1, SETUP_THREADS>>>(
        self.device_primes.items, reinterpret_cast<uint32_t *>(self.patterns.items));
    return cudaGetLastError();
}

} // namespace

Sweeper *sweeper_open_cuda(const Device *device, const SweepKernel *kernels, size_t count,
                           Error *error) {
    GpuSweeper *self = gpu_open(device, read_card, error);
    if (!self) return nullptr;
    self->kernels = kernels, self->kernel_count = count, self->run = run_gpu;
    if (choose_shape(*self, error) && sieving_primes_init(&self->primes, DEEPEST, error) &&
        gpu_succeeds(allocate(*self), self->device, error))
        return self;
    self->close(self);
    return nullptr;
}
