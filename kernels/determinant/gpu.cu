// The determinant kernels on a GPU (see batch.h). Each step is one launch, which has a warp for
// each item of each task.
#include "kernels/gpu_calls.cuh"

extern "C" {
#include "kernels/determinant/batch.h"
}

#include "kernels/determinant/condense.h"
#include "kernels/determinant/steps.h"

namespace {

// A tile takes most of a thread's registers, and three blocks of this size still fit.
constexpr uint32_t THREADS = 128, LEAST_BLOCKS = 3;

// The tasks in progress may use this much memory for their layers. More would only save launches.
constexpr size_t MOST_CELL_BYTES = size_t{1} << 30;

constexpr size_t STEPS_BETWEEN_RESTS = 8; // These steps take a few milliseconds.

struct StepLaunch {
    Step step;
    const uint32_t *words;
    ResidueTask *tasks;
    Cell *cells;
    size_t task_cells;
    uint32_t task_count;
};

template <bool FP64, bool CONDENSES>
__global__ void __launch_bounds__(THREADS, LEAST_BLOCKS)
    take_step(const IN_PLACE StepLaunch launch) {
    uint32_t number = blockIdx.x * (THREADS / WARP) + threadIdx.x / WARP;
    uint32_t task = number / launch.step.items, item = number % launch.step.items;
    // Another warp may stall the task at any moment, and this one's lanes must agree.
    if (task >= launch.task_count || __any_sync(~0U, launch.tasks[task].state != TASK_OPEN)) return;
    Warp warp;
    warp_begin(&warp, FP64, launch.tasks + task, launch.cells + task * launch.task_cells,
               threadIdx.x % WARP);
    if (CONDENSES)
        step_condense(&warp, &launch.step, item);
    else
        step_other(&warp, &launch.step, item, launch.words);
}

struct GpuCondenser : Condenser {
    int device;
    size_t most_cells;
    GpuBuffer<uint32_t> words;
    GpuBuffer<ResidueTask> tasks;
    GpuBuffer<Cell> cells;
};

template <bool FP64> void launch_step(const StepLaunch &launch) {
    uint32_t blocks = (launch.task_count * launch.step.items - 1) / (THREADS / WARP) + 1;
    if (launch.step.kind == STEP_CONDENSE)
        take_step<FP64, true><<<blocks, THREADS>>>(launch);
    else
        take_step<FP64, false><<<blocks, THREADS>>>(launch);
}

cudaError_t run_batch(GpuCondenser *self, const ResidueBatch *batch) {
    size_t cells = task_cells(batch->order);
    size_t at_once = LESSER(GREATER(self->most_cells / cells, 1), batch->task_count);
    TRY(cudaSetDevice(self->device));
    TRY(self->words.fill(batch->words, batch->word_count));
    TRY(self->tasks.fill(batch->tasks, batch->task_count));
    TRY(self->cells.reserve(at_once * cells));
    for (size_t first = 0; first < batch->task_count && !flag_is_raised(batch->cancel);
         first += at_once) {
        StepLaunch launch = {{},
                             self->words.items,
                             self->tasks.items + first,
                             self->cells.items,
                             cells,
                             (uint32_t)LESSER(at_once, batch->task_count - first)};
        for (size_t i = 0; i < batch->steps.count; i++) {
            launch.step = batch->steps.items[i];
            (batch->fp64 ? launch_step<true> : launch_step<false>)(launch);
            TRY(gpu_rest(batch->gentle && i % STEPS_BETWEEN_RESTS == STEPS_BETWEEN_RESTS - 1));
        }
        TRY(cudaGetLastError());
        TRY(cudaMemcpy(batch->tasks + first, launch.tasks, launch.task_count * sizeof(ResidueTask),
                       cudaMemcpyDeviceToHost));
    }
    return cudaSuccess;
}

ScanStatus run_gpu(Condenser *base, const ResidueBatch *batch, Error *error) {
    GpuCondenser *self = static_cast<GpuCondenser *>(base);
    if (!gpu_succeeds(run_batch(self, batch), self->device, error)) return SCAN_FAILED;
    return flag_is_raised(batch->cancel) ? SCAN_CANCELLED : SCAN_DONE;
}

cudaError_t set_up(GpuCondenser &self, const cudaDeviceProp &) {
    self.run = run_gpu;
    size_t free_bytes, all_bytes;
    TRY(cudaMemGetInfo(&free_bytes, &all_bytes));
    self.most_cells = LESSER(free_bytes / 2, MOST_CELL_BYTES) / sizeof(Cell);
    return gpu_fp64_support(self.device, &self.fp64);
}

} // namespace

Condenser *determinant_open_cuda(const Device *device, Error *error) {
    return gpu_open(device, set_up, error);
}
