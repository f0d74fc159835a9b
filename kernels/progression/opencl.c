// The host code of OpenCL's sweeper (see sweep.h). It sizes the buffers for the device, and deals a
// sweep's launches out to several queues. The kernel that they run is in kernel.cl.
#include "kernels/progression/opencl.h"

#include <stdlib.h>

#include "common/base/clock.h"
#include "kernels/progression/opencl_launch.h"
#include "kernels/progression/tuning.h"

static const char PREPARE_SOURCE[] = {
#include "kernels/progression/prepare.cl.inc"
    0};

// While one queue's launch sieves or ends, another's keeps the arithmetic units busy.
enum { QUEUES = 4 };

// The host stays at most this many launches ahead in each queue, so that a scan is quick to cancel.
enum { LAUNCHES_AHEAD = 2 };

// Every GPU with OpenCL 1.2 has this much local memory, and AMD's allow no larger work-group.
enum { MOST_LOCAL_BYTES = 32 << 10, LARGEST_GROUP = 256 };

// A queue, and the memory that only its own launches touch.
typedef struct {
    cl_command_queue handle;
    cl_event launched[LAUNCHES_AHEAD];
    uint64_t launches;
    OpenClasses open; // The driver may read this until `uploaded` has happened.
    cl_event uploaded;
    cl_mem classes, roots, bitmaps[2]; // One bitmap is read while the other is struck.
    size_t root_room;
    cl_mem counts, matches; // OpenCL does not let two queues write to one buffer at once.
} Queue;

typedef struct {
    Sweeper base;
    OpenClContext context;
    const char *source;
    SweepKernel kernels[MAX_KERNELS];
    LaunchShape shape;
    size_t group_size;
    SievingPrimes primes;
    cl_mem device_primes, patterns, tags;
    Queue queues[QUEUES];
    size_t handle_count; // This many queues have a handle of their own. The rest share the first.
} OpenClSweeper;

struct OpenClLaunch {
    OpenClSweeper *sweeper;
    Queue *queue;
    LaunchArguments arguments;
    uint32_t bitmap; // The launch reads this one of its queue's bitmaps.
};

bool sweeper_launch_opencl(const OpenClLaunch *launch, Text options, OpenClArgument plan,
                           Error *error) {
    OpenClSweeper *self = launch->sweeper;
    Queue *queue = launch->queue;
    const LaunchArguments *a = &launch->arguments;
    const OpenClArgument arguments[] = {OPENCL_VALUE(*a),
                                        plan,
                                        OPENCL_BUFFER(queue->roots),
                                        OPENCL_BUFFER(self->patterns),
                                        OPENCL_BUFFER(queue->classes),
                                        OPENCL_BUFFER(queue->bitmaps[launch->bitmap]),
                                        OPENCL_BUFFER(queue->bitmaps[!launch->bitmap]),
                                        OPENCL_BUFFER(self->tags),
                                        OPENCL_BUFFER(queue->counts),
                                        OPENCL_BUFFER(queue->matches)};
    const OpenClCall call = {
        .kernel = {self->source, "sieve_and_test",
                   text_of("-DGROUP_SIZE=%zu -DSEGMENT_BITS=%u %s", self->group_size,
                           self->shape.segment_bits, options.text)},
        .arguments = arguments,
        .argument_count = COUNT_OF(arguments),
        .work_items = self->group_size * a->layout.segments * a->now.count,
        .group_size = self->group_size,
        .done = &queue->launched[queue->launches++ % LAUNCHES_AHEAD]};
    return opencl_await(&self->context, call.done, error) &&
           opencl_call(&self->context, queue->handle, &call, error);
}

// Launches that are under way keep the old buffer alive.
static bool reserve_roots(OpenClSweeper *self, Queue *queue, const SweepLayout *layout,
                          Error *error) {
    const size_t room = layout_root_room(layout, &self->primes);
    if (room <= queue->root_room) return true;
    opencl_free(&self->context, &queue->roots);
    const bool ok =
        opencl_allocate(&self->context, &queue->roots, room * sizeof(Root), NULL, error);
    queue->root_room = ok ? room : 0;
    return ok;
}

static bool prepare_queue(const OpenClLaunch *launch, const Sweep *sweep, const OpenClasses *open,
                          Error *error) {
    OpenClSweeper *self = launch->sweeper;
    OpenClContext *context = &self->context;
    Queue *queue = launch->queue;
    const SweepLayout *layout = &launch->arguments.layout;
    if (!reserve_roots(self, queue, layout, error) ||
        !opencl_await(context, &queue->uploaded, error))
        return false;
    queue->open = *open;
    cl_int status = context->cl.EnqueueWriteBuffer(queue->handle, queue->classes, CL_FALSE, 0,
                                                   sizeof open->items, queue->open.items, 0, NULL,
                                                   &queue->uploaded);
    // Launches wipe what they read, but a cancelled sweep leaves strikes behind.
    const uint32_t blank = 0;
    for (size_t i = 0; status == CL_SUCCESS && i < 2 && layout->prime_count > layout->small_count;
         i++)
        status = context->cl.EnqueueFillBuffer(
            queue->handle, queue->bitmaps[i], &blank, sizeof blank, 0,
            layout_bitmap_words(self->shape) * sizeof blank, 0, NULL, NULL);
    const RootSeed seed = root_seed(sweep);
    const OpenClArgument arguments[] = {
        OPENCL_VALUE(launch->arguments),    OPENCL_VALUE(seed),
        OPENCL_BUFFER(self->device_primes), OPENCL_BUFFER(queue->roots),
        OPENCL_BUFFER(queue->classes),      OPENCL_BUFFER(queue->bitmaps[0])};
    const OpenClCall call = {{PREPARE_SOURCE, "prepare_sweep", {""}},
                             arguments,
                             COUNT_OF(arguments),
                             layout->prime_count,
                             self->group_size,
                             NULL};
    return opencl_succeeds(context, status, error) &&
           opencl_call(context, queue->handle, &call, error);
}

// Waits for every launch, even after one has failed, and reports the first failure.
static bool await_launches(OpenClSweeper *self, Error *error) {
    bool ok = true;
    Error later;
    for (Queue *queue = self->queues; queue < self->queues + QUEUES; queue++)
        for (size_t i = 0; i < LAUNCHES_AHEAD; i++)
            ok &= opencl_await(&self->context, &queue->launched[i], ok ? error : &later);
    return ok;
}

// Lets the queued launches end, and then leaves the card idle for half as long as that took.
static bool rest(OpenClSweeper *self, Error *error) {
    const double began = clock_seconds();
    if (!await_launches(self, error)) return false;
    clock_sleep((clock_seconds() - began) / 2);
    return true;
}

static ScanStatus queue_sweep(OpenClSweeper *self, const Sweep *sweep, size_t number,
                              const ScanOptions *options, Error *error) {
    OpenClasses open = {0};
    sweep_open_classes(sweep, &open);
    OpenClLaunch launch = {
        .sweeper = self,
        .arguments = {.layout = layout_sweep(sweep, number, self->shape, &self->primes, options),
                      .tag_mask = tags_mask(&options->tags),
                      .match_room = MAX_MATCHES}};
    LaunchArguments *a = &launch.arguments;
    // Launch n strikes the bitmap that launch n + QUEUES reads, so the two must share a queue. The
    // count of all launches, which could wrap, only picks the queue that a sweep starts on.
    const uint32_t first_queue = (uint32_t)(self->base.launches % QUEUES);
    for (uint32_t n = 0; (a->now = layout_launch(&a->layout, &open, n)).count; n++) {
        if (flag_is_raised(options->cancel)) return SCAN_CANCELLED;
        a->ahead = layout_launch(&a->layout, &open, n + QUEUES);
        launch.queue = &self->queues[(first_queue + n) % QUEUES], launch.bitmap = n / QUEUES % 2;
        const bool rests = ++self->base.launches % QUEUES == 0 && options->gentle;
        if ((n < QUEUES && !prepare_queue(&launch, sweep, &open, error)) ||
            !sweep->kernel->opencl(sweep, &launch, error) || (rests && !rest(self, error)))
            return SCAN_FAILED;
    }
    return SCAN_DONE;
}

// Sets the tags, which every queue reads, and each queue's counts. No launch may be under way.
static bool begin_run(OpenClSweeper *self, const Tags *tags, Error *error) {
    const OpenCl *cl = &self->context.cl;
    const uint32_t zero = 0;
    cl_int status = cl->EnqueueWriteBuffer(self->queues->handle, self->tags, CL_TRUE, 0,
                                           sizeof *tags, tags, 0, NULL, NULL);
    if (status == CL_SUCCESS) status = cl->Finish(self->queues->handle);
    for (Queue *queue = self->queues; status == CL_SUCCESS && queue < self->queues + QUEUES;
         queue++)
        status = cl->EnqueueFillBuffer(queue->handle, queue->counts, &zero, sizeof zero, 0,
                                       sizeof(LaunchCounts), 0, NULL, NULL);
    return opencl_succeeds(&self->context, status, error);
}

// Adds what a queue's launches found. Only a read through that queue is sure to see all of it.
static bool gather_matches(const OpenClContext *context, const Queue *queue, SweepMatches *matches,
                           Error *error) {
    LaunchCounts counts = {0};
    cl_int status = context->cl.EnqueueReadBuffer(queue->handle, queue->counts, CL_TRUE, 0,
                                                  sizeof counts, &counts, 0, NULL, NULL);
    const uint64_t found = dword_join(counts.matches[0], counts.matches[1]),
                   stored = LESSER(matches->count, MAX_MATCHES),
                   fitting = LESSER(found, MAX_MATCHES - stored);
    if (status == CL_SUCCESS && fitting)
        status = context->cl.EnqueueReadBuffer(queue->handle, queue->matches, CL_TRUE, 0,
                                               fitting * sizeof(SweepMatch),
                                               matches->items + stored, 0, NULL, NULL);
    matches->walked += dword_join(counts.walked[0], counts.walked[1]);
    matches->count += found;
    return opencl_succeeds(context, status, error);
}

static ScanStatus run_sweeps(Sweeper *base, const Sweep *sweeps, size_t count,
                             const ScanOptions *options, SweepMatches *matches, Error *error) {
    OpenClSweeper *self = (OpenClSweeper *)base;
    if (!begin_run(self, &options->tags, error)) return SCAN_FAILED;
    ScanStatus status = SCAN_DONE;
    for (size_t i = 0; i < count && status == SCAN_DONE; i++)
        status = queue_sweep(self, &sweeps[i], i, options, error);
    Error later;
    if (!await_launches(self, status == SCAN_FAILED ? &later : error) || status == SCAN_FAILED)
        return SCAN_FAILED;
    for (const Queue *queue = self->queues; queue < self->queues + QUEUES; queue++)
        if (!gather_matches(&self->context, queue, matches, error)) return SCAN_FAILED;
    return status == SCAN_DONE && matches->count > scan_match_limit(options) ? SCAN_FULL : status;
}

static void close_sweeper(Sweeper *base) {
    OpenClSweeper *self = (OpenClSweeper *)base;
    OpenClContext *context = &self->context;
    for (Queue *queue = self->queues; queue < self->queues + QUEUES && queue->handle; queue++) {
        context->cl.Finish(queue->handle);
        opencl_await(context, &queue->uploaded, &(Error){0});
        cl_mem *buffers[] = {&queue->classes,    &queue->roots,  &queue->bitmaps[0],
                             &queue->bitmaps[1], &queue->counts, &queue->matches};
        for (size_t i = 0; i < COUNT_OF(buffers); i++) opencl_free(context, buffers[i]);
    }
    for (size_t i = 0; i < self->handle_count; i++)
        context->cl.ReleaseCommandQueue(self->queues[i].handle);
    cl_mem *buffers[] = {&self->device_primes, &self->patterns, &self->tags};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) opencl_free(context, buffers[i]);
    opencl_close(context);
    sieving_primes_clear(&self->primes);
    free(self);
}

// A device that is no GPU is there for tests. It gets so small a shape that a short scan has
// several segments, launches and large primes.
static bool choose_shape(OpenClSweeper *self, Error *error) {
    const OpenClDevice *facts = &self->context.facts;
    const Device *device = &self->context.device;
    const size_t local_bytes = LESSER(facts->local_bytes, device->is_gpu ? MOST_LOCAL_BYTES : 1024);
    if (local_bytes < LOCAL_OVERHEAD + PATTERN_BITS / 4)
        return FAIL(error, ERROR_INPUT, "%s has too little local memory", device->name.text);
    self->shape.segment_bits =
        (uint32_t)(local_bytes - LOCAL_OVERHEAD) * 8 / PATTERN_BITS * PATTERN_BITS;
    // Intel counts each execution unit, of which eight or more share one local memory.
    const uint32_t cores =
        device->vendor == VENDOR_INTEL ? (facts->compute_units + 7) / 8 : facts->compute_units;
    self->shape.launch_segments = device->is_gpu ? LESSER(2 * cores, ROOT_MAX_SEGMENTS) : 4;
    self->group_size = device->is_gpu ? LARGEST_GROUP : 8;
    while (self->group_size > facts->largest_group) self->group_size /= 2;
    layout_set_limits(&self->base, self->shape, device->is_gpu ? DEEPEST_GPU_SIEVE : 1 << 16);
    return true;
}

// PoCL 3.1 can abort when two queues run one kernel at once, so a device that is no GPU gets one.
static bool open_queue(OpenClSweeper *self, Queue *queue, Error *error) {
    const bool shares = self->handle_count && !self->context.device.is_gpu;
    queue->handle = shares ? self->queues->handle : opencl_create_queue(&self->context, error);
    self->handle_count += queue->handle && !shares;
    return queue->handle;
}

static bool allocate(OpenClSweeper *self, Error *error) {
    const OpenClContext *context = &self->context;
    const size_t bitmap_size = layout_bitmap_words(self->shape) * sizeof(uint32_t);
    for (Queue *queue = self->queues; queue < self->queues + QUEUES; queue++) {
        if (!open_queue(self, queue, error) ||
            !opencl_allocate(context, &queue->classes, sizeof queue->open.items, NULL, error) ||
            !opencl_allocate(context, &queue->bitmaps[0], bitmap_size, NULL, error) ||
            !opencl_allocate(context, &queue->bitmaps[1], bitmap_size, NULL, error) ||
            !opencl_allocate(context, &queue->counts, sizeof(LaunchCounts), NULL, error) ||
            !opencl_allocate(context, &queue->matches, MAX_MATCHES * sizeof(SweepMatch), NULL,
                             error))
            return false;
    }
    uint32_t *patterns = layout_draw_patterns(&self->primes);
    const bool ok =
        (patterns || FAIL_MEMORY(error)) &&
        opencl_allocate(context, &self->patterns, PATTERN_WORDS * sizeof *patterns, patterns,
                        error) &&
        opencl_allocate(context, &self->device_primes, self->primes.count * sizeof(uint32_t),
                        self->primes.items, error) &&
        opencl_allocate(context, &self->tags, sizeof(Tags), NULL, error);
    free(patterns);
    return ok;
}

Sweeper *sweeper_open_opencl(const Device *device, const char *source,
                             const OpenClSweepKernel *kernels, size_t count, Error *error) {
    OpenClSweeper *self = calloc(1, sizeof *self);
    if (!self) return NO_MEMORY(error);
    self->base = (Sweeper){.kernels = self->kernels, .run = run_sweeps, .close = close_sweeper};
    self->source = source;
    FloatSupport floats;
    if (!opencl_open(&self->context, device, error) ||
        !opencl_try_floats(&self->context, &floats, error) || !choose_shape(self, error) ||
        !sieving_primes_init(&self->primes, self->base.deepest, error) || !allocate(self, error)) {
        close_sweeper(&self->base);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (kernels[i].needs <= floats)
            self->kernels[self->base.kernel_count++] = kernels[i].kernel;
    return &self->base;
}
