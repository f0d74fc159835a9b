// The advice rests on NVIDIA's rules of compatibility. Machine code runs under any driver of its
// toolkit's major version or later. PTX, which the driver compiles for a card that has no machine
// code, needs a driver as new as the toolkit itself.
#include "kernels/cuda_advice.h"

// The tarball's settings are in deploy/package/package.mk.
enum { TARBALL_TOOLKIT = 12, TARBALL_OLDEST_CARD = 60 };

Text cuda_version_text(int version) {
    return text_of("%d.%d", version / 1000, version % 1000 / 10);
}

static Text first_driver(int major) {
    if (major == 12) return text_of("driver 525 or later");
    if (major == 13) return text_of("driver 580 or later");
    return text_of("a driver for CUDA %d", major);
}

static int oldest_card(int major) {
    return major == 12 ? 50 : 75;
}

void cuda_explain_old_driver(CudaVersions versions, Error *why) {
    error_set(why, ERROR_INPUT,
              "the NVIDIA driver supports only CUDA %s, and this divvy was built with CUDA %s: "
              "install %s%s",
              cuda_version_text(versions.driver).text, cuda_version_text(versions.toolkit).text,
              first_driver(versions.toolkit / 1000).text,
              versions.driver / 1000 == TARBALL_TOOLKIT
                  ? ", or use divvy's tarball, which is built with CUDA 12"
                  : "");
}

void cuda_explain_lack_of_code(CudaVersions versions, int capability, Error *why) {
    Text cure = text_of("build divvy with CUDA_ARCH=%d", capability);
    if (capability < oldest_card(12))
        cure = text_of("the card is too old for any divvy");
    else if (capability < oldest_card(versions.toolkit / 1000))
        cure = text_of("CUDA %d cannot compile for it, so build divvy with CUDA 12%s",
                       versions.toolkit / 1000,
                       capability >= TARBALL_OLDEST_CARD ? ", or use divvy's tarball" : "");
    error_set(why, ERROR_INPUT, "this divvy has no code for compute capability %d.%d: %s",
              capability / 10, capability % 10, cure.text);
}

void cuda_explain_uncompiled_ptx(CudaVersions versions, int capability, Error *why) {
    error_set(why, ERROR_INPUT,
              "this divvy has no machine code for compute capability %d.%d, and the driver, for "
              "CUDA %s, cannot make it from the code of CUDA %s: update the driver, or build divvy "
              "with CUDA_ARCH=%d",
              capability / 10, capability % 10, cuda_version_text(versions.driver).text,
              cuda_version_text(versions.toolkit).text, capability);
}
