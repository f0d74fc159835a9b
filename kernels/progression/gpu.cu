// The host code of CUDA's sweeper (see sweep.h). It sizes the buffers for the card, divides each
// sweep's open classes into launches, and deals the launches out to several streams. The kernel
// that they run is in gpu_kernel.cuh.
#include "kernels/progression/gpu_launch.cuh"

namespace {

// A launch has from half a block to one block for each multiprocessor, so several must be under way
// at once to fill the card. Fewer streams than this gain nothing.
constexpr uint32_t STREAMS = 6;

// The host sleeps on an event after this many launches on a stream. If it filled CUDA's queue
// instead, it would spin, and a scan would be slow to cancel.
constexpr uint32_t LAUNCHES_PER_EVENT = 4;

// Under --gentle the card rests after this many launches, which take about 6 ms on an H100.
constexpr uint32_t LAUNCHES_PER_REST = 3 * STREAMS;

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
    LaunchShape shape;
    SievingPrimes primes;
    GpuBuffer<uint32_t> device_primes;
    GpuBuffer<uint32_t> patterns;
    GpuBuffer<SweepMatches> matches;
    Stream streams[STREAMS];

    ~GpuSweeper() {
        sieving_primes_clear(&primes);
    }
};

constexpr uint32_t SETUP_THREADS = 256;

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
    TRY(cudaMemsetAsync(stream.bitmaps.items, 0,
                        2 * layout_bitmap_words(self.shape) * sizeof(uint32_t), stream.handle));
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
SieveArguments plan_sweep(const GpuSweeper &self, const Sweep &sweep, size_t number,
                          const ScanOptions &options) {
    SieveArguments a = {};
    static_cast<SweepLayout &>(a) =
        layout_sweep(&sweep, number, self.shape, &self.primes, &options);
    a.patterns = reinterpret_cast<const uint4 *>(self.patterns.items);
    a.tags = options.tags, a.tag_mask = (uint32_t)tags_mask(&options.tags);
    a.matches = self.matches.items;
    return a;
}

// The launches that use the old room must end first.
cudaError_t reserve_roots(GpuSweeper &self, const SweepLayout &layout) {
    const size_t room = layout_root_room(&layout, &self.primes);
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
    GpuLaunch launch = {plan_sweep(self, sweep, number, options), nullptr};
    SieveArguments &a = launch.arguments;
    TRY(reserve_roots(self, a));

    // Launch n strikes the bitmap that launch n + STREAMS reads, so the two must share a stream.
    // The count of all launches, which could wrap, only picks the stream that a sweep starts on.
    const uint32_t first_stream = (uint32_t)(self.launches % STREAMS);
    for (uint32_t n = 0; layout_launch(&a, &open, n).count; n++) {
        if ((*cancelled = flag_is_raised(options.cancel))) break;
        Stream &stream = self.streams[(first_stream + n) % STREAMS];
        self.launches++;
        auto group = [&](uint32_t of_launch) {
            return ClassGroup{layout_launch(&a, &open, of_launch),
                              stream.bitmaps.items +
                                  of_launch / STREAMS % 2 * layout_bitmap_words(self.shape)};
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
    self.shape.launch_segments =
        LESSER((uint32_t)card.multiProcessorCount, (uint32_t)ROOT_MAX_SEGMENTS);
    return cudaSuccess;
}

// Sizes the segments and sweeps for the card.
bool choose_shape(GpuSweeper &self, Error *error) {
    if (!sweep_limit_shared(&self.shared_bytes, error)) return false;
    // This is for static shared memory, and what CUDA keeps for a block.
    const size_t overhead = 2048;
    uint32_t &bits = self.shape.segment_bits = 1 << POWER_INDEX_BITS;
    while (BLOCKS_PER_SM * (block_shared_bytes(bits) + overhead) > self.shared_bytes) bits /= 2;
    layout_set_limits(&self, self.shape, DEEPEST_GPU_SIEVE);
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
        TRY(stream.bitmaps.reserve(2 * layout_bitmap_words(self.shape)));
    }
    uint32_t *patterns = layout_draw_patterns(&self.primes);
    const cudaError_t status =
        patterns ? self.patterns.fill(patterns, PATTERN_WORDS) : cudaErrorMemoryAllocation;
    free(patterns);
    return status;
}

} // namespace

Sweeper *sweeper_open_cuda(const Device *device, const SweepKernel *kernels, size_t count,
                           Error *error) {
    GpuSweeper *self = gpu_open(device, read_card, error);
    if (!self) return nullptr;
    self->kernels = kernels, self->kernel_count = count, self->run = run_gpu;
    if (choose_shape(*self, error) &&
        sieving_primes_init(&self->primes, DEEPEST_GPU_SIEVE, error) &&
        gpu_succeeds(allocate(*self), self->device, error))
        return self;
    self->close(self);
    return nullptr;
}
