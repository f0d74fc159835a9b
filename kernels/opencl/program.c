// Compiles OpenCL kernels, and keeps the compiled programs in the cache on disk. A driver trusts a
// binary that it is given, so each is stored behind its digest, and a damaged one is compiled
// again.
#include "kernels/opencl/program.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/disk_cache.h"
#include "common/base/key.h"

enum { DIGEST_SIZE = sizeof(Key) - 1, QUOTED_LOG_SIZE = 240 };

// Returns the options of every build. None of them may let the compiler change a rounding.
static Text all_options(const OpenClKernelName *name) {
    return text_of("-cl-std=CL1.2 -w %s", name->options.text);
}

// Returns a digest of all that a compiled program depends on.
static Key program_key(const Device *device, const OpenClKernelName *name) {
    char subject[4 * sizeof(Text)];
    snprintf(subject, sizeof subject, "%s\n%s\n%s\n%s", device->driver.text, device->model.text,
             all_options(name).text, key_digest(name->source).text);
    return key_digest(subject);
}

static cl_int build(const OpenClContext *context, cl_program program,
                    const OpenClKernelName *name) {
    return context->cl.BuildProgram(program, 1, &context->facts.id, all_options(name).text, NULL,
                                    NULL);
}

// Returns NULL if the cache has no program that the driver takes.
static cl_program load_program(const OpenClContext *context, const OpenClKernelName *name,
                               Key key) {
    const Bytes saved = disk_cache_load_bytes("opencl", key.text);
    cl_program program = NULL;
    if (saved.bytes && saved.size > DIGEST_SIZE) {
        const unsigned char *binary = (const unsigned char *)saved.bytes + DIGEST_SIZE;
        const size_t size = saved.size - DIGEST_SIZE;
        if (!memcmp(saved.bytes, key_digest_bytes((const char *)binary, size).text, DIGEST_SIZE))
            program = context->cl.CreateProgramWithBinary(context->handle, 1, &context->facts.id,
                                                          &size, &binary, NULL, NULL);
    }
    free(saved.bytes);
    if (!program || build(context, program, name) == CL_SUCCESS) return program;
    context->cl.ReleaseProgram(program);
    return NULL;
}

static void save_program(const OpenCl *cl, cl_program program, Key key) {
    size_t size = 0;
    if (cl->GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) !=
            CL_SUCCESS ||
        !size)
        return;
    const Bytes saved = {malloc(DIGEST_SIZE + size), DIGEST_SIZE + size};
    if (!saved.bytes) return;
    char *binary = saved.bytes + DIGEST_SIZE;
    if (cl->GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
        CL_SUCCESS) {
        Path file;
        memcpy(saved.bytes, key_digest_bytes(binary, size).text, DIGEST_SIZE);
        disk_cache_save_bytes("opencl", key.text, saved, &file);
    }
    free(saved.bytes);
}

// Returns the log for the caller to free. It is empty if the driver has none, or NULL if memory
// runs out.
static char *read_log(const OpenClContext *context, cl_program program) {
    size_t size = 0;
    context->cl.GetProgramBuildInfo(program, context->facts.id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                    &size);
    char *log = calloc(size + 1, 1);
    if (log && size)
        context->cl.GetProgramBuildInfo(program, context->facts.id, CL_PROGRAM_BUILD_LOG, size, log,
                                        NULL);
    return log;
}

static void explain_failure(const OpenClContext *context, cl_program program,
                            const OpenClKernelName *name, Key key, Error *error) {
    char *log = read_log(context, program);
    if (!log) return error_set(error, ERROR_SYSTEM, "out of memory");
    Path file;
    const bool is_saved =
        disk_cache_save_bytes("opencl-log", key.text, (Bytes){log, strlen(log)}, &file);
    char *first_line = log + strspn(log, " \r\n"), quoted[QUOTED_LOG_SIZE];
    first_line[strcspn(first_line, "\r\n")] = '\0';
    text_copy_clean(quoted, sizeof quoted, first_line);
    error_set(error, ERROR_INPUT,
              "the driver of %s cannot compile the kernel %s, and says \"%s\"%s%s",
              context->device.name.text, name->function, quoted,
              is_saved ? "; its whole log is in " : "", is_saved ? file.text : "");
    free(log);
}

static cl_program compile_program(const OpenClContext *context, const OpenClKernelName *name,
                                  Key key, Error *error) {
    const char *source = name->source;
    cl_int status;
    cl_program program =
        context->cl.CreateProgramWithSource(context->handle, 1, &source, NULL, &status);
    if (!opencl_succeeds(context, status, error)) return NULL;
    status = build(context, program, name);
    if (opencl_succeeds(context, status, error)) {
        save_program(&context->cl, program, key);
        return program;
    }
    if (status == CL_BUILD_PROGRAM_FAILURE) explain_failure(context, program, name, key, error);
    context->cl.ReleaseProgram(program);
    return NULL;
}

cl_kernel opencl_compile(const OpenClContext *context, const OpenClKernelName *name, Error *error) {
    const Key key = program_key(&context->device, name);
    cl_program program = load_program(context, name, key);
    if (!program) program = compile_program(context, name, key, error);
    if (!program) return NULL;
    cl_int status;
    cl_kernel kernel = context->cl.CreateKernel(program, name->function, &status);
    context->cl.ReleaseProgram(program); // The kernel keeps it alive.
    return opencl_succeeds(context, status, error) ? kernel : NULL;
}
