// Lists the machine's OpenCL devices, and reads what each says of itself.
#include "kernels/opencl/devices.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/backends.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

// These queries belong to extensions, and the headers of older systems lack some of them.
enum {
    QUERY_ADDRESS = 0x410F,
    QUERY_AMD_TOPOLOGY = 0x4037,
    QUERY_NVIDIA_BUS = 0x4008,
    QUERY_NVIDIA_SLOT = 0x4009,
    QUERY_NVIDIA_DOMAIN = 0x400A,
};

// Reads a fact about a device into a variable, and yields false if the driver does not know it.
#define QUERY(cl, id, name, variable)                                                              \
    ((cl)->GetDeviceInfo(id, name, sizeof(variable), &(variable), NULL) == CL_SUCCESS)

static Text query_text(const OpenCl *cl, cl_device_id id, cl_device_info name) {
    char words[1024] = "";
    Text text;
    text_copy_clean(text.text, sizeof text.text, QUERY(cl, id, name, words) ? words : "unknown");
    return text;
}

static Text platform_name(const OpenCl *cl, cl_platform_id platform) {
    char words[1024] = "unknown";
    cl->GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof words, words, NULL);
    return text_excerpt(words);
}

static Text bus_address(cl_uint domain, cl_uint bus, cl_uint slot, cl_uint function) {
    return text_of("%04X:%02X:%02X.%X", domain, bus, slot, function);
}

// Returns the card's address on the PCI bus, or nothing if the driver does not give it.
static Text query_bus_id(const OpenCl *cl, cl_device_id id, unsigned vendor) {
    cl_uint parts[4] = {0};
    if (QUERY(cl, id, QUERY_ADDRESS, parts))
        return bus_address(parts[0], parts[1], parts[2], parts[3]);
    if (vendor == VENDOR_NVIDIA && QUERY(cl, id, QUERY_NVIDIA_BUS, parts[1]) &&
        QUERY(cl, id, QUERY_NVIDIA_SLOT, parts[2])) {
        const cl_uint domain = QUERY(cl, id, QUERY_NVIDIA_DOMAIN, parts[0]) ? parts[0] : 0;
        return bus_address(domain, parts[1], parts[2] >> 3, parts[2] & 7);
    }
    struct {
        cl_uint is_pci;
        cl_uchar unused[17], bus, slot, function;
    } amd;
    if (vendor == VENDOR_AMD && QUERY(cl, id, QUERY_AMD_TOPOLOGY, amd) && amd.is_pci == 1)
        return bus_address(0, amd.bus, amd.slot, amd.function);
    return (Text){""};
}

// A fact that the driver does not give is left at 0, which makes the device unusable.
static OpenClDevice read_limits(const OpenCl *cl, cl_platform_id platform, cl_device_id id) {
    OpenClDevice device = {.platform = platform, .id = id};
    cl_bool is_little_endian = CL_FALSE;
    if (!QUERY(cl, id, CL_DEVICE_MAX_COMPUTE_UNITS, device.compute_units) ||
        !QUERY(cl, id, CL_DEVICE_MAX_WORK_GROUP_SIZE, device.largest_group) ||
        !QUERY(cl, id, CL_DEVICE_LOCAL_MEM_SIZE, device.local_bytes) ||
        !QUERY(cl, id, CL_DEVICE_SINGLE_FP_CONFIG, device.floats) ||
        !QUERY(cl, id, CL_DEVICE_ENDIAN_LITTLE, is_little_endian))
        return device;
    device.is_little_endian = is_little_endian;
    const Text version = query_text(cl, id, CL_DEVICE_OPENCL_C_VERSION); // It reads "OpenCL C 1.2".
    device.version =
        (unsigned)(10 * strtod(version.text + strcspn(version.text, "0123456789"), NULL) + 0.5);
    return device;
}

// A driver that is registered twice lists its devices twice.
static bool is_listed(const OpenClDevice *all, size_t count, cl_device_id id) {
    for (size_t i = 0; i < count; i++)
        if (all[i].id == id) return true;
    return false;
}

// A driver that fails to list its devices counts as having none.
static size_t find_all(const OpenCl *cl, OpenClDevice *all, Error *why) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (cl->GetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    size_t count = 0;
    for (cl_uint p = 0; p < LESSER(platform_count, MOST_PLATFORMS); p++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint listed = 0;
        if (cl->GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &listed) !=
            CL_SUCCESS)
            continue;
        for (cl_uint i = 0; i < listed && count < MOST_DEVICES; i++)
            if (!is_listed(all, count, ids[i]))
                all[count++] = read_limits(cl, platforms[p], ids[i]);
    }
    if (!count)
        error_set(why, ERROR_MISSING, "%s",
                  platform_count ? "no OpenCL driver finds a device"
                                 : "no OpenCL driver is installed");
    return count;
}

static Device describe(const OpenCl *cl, const OpenClDevice *found, unsigned number) {
    cl_device_type type = 0;
    cl_ulong memory = 0;
    cl_uint vendor = 0;
    const bool is_known = QUERY(cl, found->id, CL_DEVICE_TYPE, type) &&
                          QUERY(cl, found->id, CL_DEVICE_GLOBAL_MEM_SIZE, memory) &&
                          QUERY(cl, found->id, CL_DEVICE_VENDOR_ID, vendor);
    const Text driver = text_of("%s %.48s", platform_name(cl, found->platform).text,
                                query_text(cl, found->id, CL_DRIVER_VERSION).text);
    return (Device){.backend = BACKEND_OPENCL,
                    .number = number,
                    .name = text_of("opencl:%u", number),
                    .model = text_of("%.100s", query_text(cl, found->id, CL_DEVICE_NAME).text),
                    .details = text_of("%s, %llu MiB, driver %s",
                                       text_count(found->compute_units, "compute unit").text,
                                       (unsigned long long)memory >> 20, driver.text),
                    .driver = driver,
                    .bus_id = query_bus_id(cl, found->id, vendor),
                    .vendor = vendor,
                    // A simulator claims every type at once.
                    .is_gpu =
                        is_known && type & CL_DEVICE_TYPE_GPU && !(type & CL_DEVICE_TYPE_CPU)};
}

size_t opencl_list(Device *devices, size_t most, Error *why) {
    OpenCl cl;
    OpenClDevice all[MOST_DEVICES];
    const size_t count = opencl_load(&cl, why) ? find_all(&cl, all, why) : 0;
    for (unsigned i = 0; i < LESSER(count, most); i++) devices[i] = describe(&cl, &all[i], i);
    return LESSER(count, most);
}

bool opencl_find_device(const OpenCl *cl, const Device *device, OpenClDevice *found, Error *error) {
    OpenClDevice all[MOST_DEVICES];
    if (device->number >= find_all(cl, all, error))
        return FAIL(error, ERROR_SYSTEM, "its driver no longer lists it");
    *found = all[device->number];
    return true;
}
