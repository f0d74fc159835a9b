// Stands in for an NVIDIA driver of CUDA 11.4, which is too old for every toolkit that builds
// divvy. The CUDA runtime asks for its version, and goes no further.
int cuInit(unsigned flags) {
    (void)flags;
    return 0;
}

int cuDriverGetVersion(int *version) {
    *version = 11040;
    return 0;
}
