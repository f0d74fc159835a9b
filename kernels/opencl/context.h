// What the host code of any OpenCL kernel needs: an open device, its memory, its queues, and the
// kernels that have been compiled for it. One thread uses a context at a time.
#pragma once

#include "kernels/opencl/devices.h"

// A kernel is named by its source, the compiler's options and its function.
typedef struct {
    const char *source, *function;
    Text options;
} OpenClKernelName;

typedef struct {
    OpenClKernelName name;
    cl_kernel kernel;
} OpenClCompiled;

typedef struct {
    OpenCl cl;
    Device device;
    OpenClDevice facts;
    cl_context handle;
    struct {
        OpenClCompiled *items;
        size_t count, capacity;
    } compiled;
} OpenClContext;

// The caller closes the context whatever happens. The error's kind is ERROR_INPUT if the device
// will never do.
bool opencl_open(OpenClContext *self, const Device *device, Error *error);
void opencl_close(OpenClContext *self);

// Turns a failed call's status into an error that names the device.
bool opencl_succeeds(const OpenClContext *self, cl_int status, Error *error);

// Makes a buffer, and fills it from `contents` unless that is NULL.
bool opencl_allocate(const OpenClContext *self, cl_mem *buffer, size_t size, const void *contents,
                     Error *error);
void opencl_free(const OpenClContext *self,
                 cl_mem *buffer); // The buffer may be NULL, and is left so.

cl_command_queue opencl_create_queue(const OpenClContext *self, Error *error);

// Waits until an event has happened, releases it and leaves it NULL, which it may be already. Its
// queue must have been flushed. This sleeps, where some drivers' own waits would spin.
bool opencl_await(const OpenClContext *self, cl_event *event, Error *error);

typedef struct {
    size_t size;
    const void *value;
} OpenClArgument;

#define OPENCL_VALUE(variable)                                                                     \
    { sizeof(variable), &(variable) }
#define OPENCL_BUFFER(buffer)                                                                      \
    { sizeof(cl_mem), &(buffer) }

typedef struct {
    OpenClKernelName kernel;
    const OpenClArgument *arguments;
    size_t argument_count;
    size_t work_items; // This is rounded up to whole work-groups.
    size_t group_size;
    cl_event *done; // This may be NULL.
} OpenClCall;

// Queues a kernel, and flushes the queue. The first call of a kernel compiles it, or loads it from
// the cache on disk.
bool opencl_call(OpenClContext *self, cl_command_queue queue, const OpenClCall *call, Error *error);
