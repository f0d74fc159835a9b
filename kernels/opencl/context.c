// Opens an OpenCL device, and runs kernels on it.
#include "kernels/opencl/context.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/list.h"
#include "kernels/opencl/program.h"

// A wait looks at its event often at first, and then at most this many seconds apart.
static const double FIRST_PAUSE = 2e-5, LONGEST_PAUSE = 5e-4;

bool opencl_succeeds(const OpenClContext *self, cl_int status, Error *error) {
    return status == CL_SUCCESS || FAIL(error, ERROR_SYSTEM, "%s failed: %s",
                                        self->device.name.text, opencl_status_text(status).text);
}

bool opencl_open(OpenClContext *self, const Device *device, Error *error) {
    *self = (OpenClContext){.device = *device};
    if (!opencl_load(&self->cl, error) ||
        !opencl_find_device(&self->cl, device, &self->facts, error))
        return false;
    if (self->facts.version < 12)
        return FAIL(error, ERROR_INPUT, "its driver lacks OpenCL C 1.2: install a newer driver");
    if (!self->facts.is_little_endian)
        return FAIL(error, ERROR_INPUT,
                    "it stores numbers in big-endian order, which divvy cannot use");
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)self->facts.platform, 0};
    cl_int status;
    self->handle = self->cl.CreateContext(properties, 1, &self->facts.id, NULL, NULL, &status);
    return opencl_succeeds(self, status, error);
}

void opencl_close(OpenClContext *self) {
    for (size_t i = 0; i < self->compiled.count; i++)
        self->cl.ReleaseKernel(self->compiled.items[i].kernel);
    free(self->compiled.items);
    if (self->handle) self->cl.ReleaseContext(self->handle);
}

bool opencl_allocate(const OpenClContext *self, cl_mem *buffer, size_t size, const void *contents,
                     Error *error) {
    const cl_mem_flags flags =
        contents ? CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    cl_int status;
    *buffer = self->cl.CreateBuffer(self->handle, flags, size, (void *)contents, &status);
    return opencl_succeeds(self, status, error);
}

void opencl_free(const OpenClContext *self, cl_mem *buffer) {
    if (*buffer) self->cl.ReleaseMemObject(*buffer);
    *buffer = NULL;
}

cl_command_queue opencl_create_queue(const OpenClContext *self, Error *error) {
    cl_int status;
    cl_command_queue queue = self->cl.CreateCommandQueue(self->handle, self->facts.id, 0, &status);
    return opencl_succeeds(self, status, error) ? queue : NULL;
}

// An event's state falls to CL_COMPLETE, which is 0, or to the status of a failure.
bool opencl_await(const OpenClContext *self, cl_event *event, Error *error) {
    if (!*event) return true;
    cl_int status, state = CL_QUEUED;
    double pause = FIRST_PAUSE;
    while ((status = self->cl.GetEventInfo(*event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                           &state, NULL)) == CL_SUCCESS &&
           state > CL_COMPLETE) {
        clock_sleep(pause);
        pause = LESSER(1.25 * pause, LONGEST_PAUSE);
    }
    self->cl.ReleaseEvent(*event);
    *event = NULL;
    return opencl_succeeds(self, status != CL_SUCCESS ? status : state, error);
}

static cl_kernel find_kernel(OpenClContext *self, const OpenClKernelName *name, Error *error) {
    for (size_t i = 0; i < self->compiled.count; i++) {
        const OpenClKernelName *known = &self->compiled.items[i].name;
        if (known->source == name->source && !strcmp(known->function, name->function) &&
            !strcmp(known->options.text, name->options.text))
            return self->compiled.items[i].kernel;
    }
    const OpenClCompiled compiled = {*name, opencl_compile(self, name, error)};
    if (!compiled.kernel || LIST_PUSH(&self->compiled, compiled)) return compiled.kernel;
    self->cl.ReleaseKernel(compiled.kernel);
    return NO_MEMORY(error);
}

bool opencl_call(OpenClContext *self, cl_command_queue queue, const OpenClCall *call,
                 Error *error) {
    cl_kernel kernel = find_kernel(self, &call->kernel, error);
    if (!kernel) return false;
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; status == CL_SUCCESS && i < call->argument_count; i++)
        status =
            self->cl.SetKernelArg(kernel, i, call->arguments[i].size, call->arguments[i].value);
    const size_t group = call->group_size, all = (call->work_items + group - 1) / group * group;
    if (status == CL_SUCCESS)
        status = self->cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &all, &group, 0, NULL,
                                               call->done);
    return opencl_succeeds(self, status == CL_SUCCESS ? self->cl.Flush(queue) : status, error);
}
