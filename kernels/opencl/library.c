// Loads the OpenCL library, and words its statuses.
#include "kernels/opencl/library.h"

#include <dlfcn.h>
#include <string.h>

#define LIBRARY "libOpenCL.so.1"
#define FUNCTION_ROW(name) {"cl" #name, offsetof(OpenCl, name)},

bool opencl_load(OpenCl *cl, Error *error) {
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {OPENCL_FUNCTIONS(FUNCTION_ROW)};
    void *library = dlopen(LIBRARY, RTLD_NOW);
    if (!library)
        return FAIL(error, ERROR_MISSING, "OpenCL's library, " LIBRARY ", is not installed");
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *symbol = dlsym(library, functions[i].name);
        if (!symbol)
            return FAIL(error, ERROR_INPUT,
                        LIBRARY " lacks %s: install one for OpenCL 1.2 or later",
                        functions[i].name);
        memcpy((char *)cl + functions[i].offset, &symbol, sizeof symbol);
    }
    return true;
}

Text opencl_status_text(cl_int status) {
    const char *meaning = "the driver refused a call";
    if (status == CL_DEVICE_NOT_AVAILABLE || status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        meaning = "the card is busy or full, so close other programs that use it";
    else if (status == CL_OUT_OF_RESOURCES)
        meaning = "the card ran out of resources, or was reset";
    else if (status == CL_OUT_OF_HOST_MEMORY)
        meaning = "the driver ran out of memory";
    return text_of("%s (OpenCL status %d)", meaning, status);
}
