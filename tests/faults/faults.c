// Faults for a real divvy process, by LD_PRELOAD. A test turns one on by making a file of its name
// in the folder $FAULTS: full, slow, stuck, or late and early for a wall clock 30 days off.
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool is_on(const char *fault) {
    char path[PATH_MAX];
    int saved = errno;
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTS"), fault);
    bool exists = access(path, F_OK) == 0;
    errno = saved;
    return exists;
}

static bool is_refused(int descriptor) {
    struct stat facts;
    if (descriptor <= STDERR_FILENO || fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        !is_on("full"))
        return false;
    errno = ENOSPC;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t write(int descriptor, const void *bytes, size_t size) {
    return is_refused(descriptor) ? -1 : syscall(SYS_write, descriptor, bytes, size);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t at) {
    return is_refused(descriptor) ? -1 : syscall(SYS_pwrite64, descriptor, bytes, size, at);
}

int fsync(int descriptor) {
    while (is_on("stuck")) usleep(10000);
    if (is_on("slow")) usleep(100000);
    return (int)syscall(SYS_fsync, descriptor);
}

int fdatasync(int descriptor) {
    return fsync(descriptor);
}

time_t time(time_t *result) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    now.tv_sec += 30L * 86400 * (is_on("late") - is_on("early"));
    if (result) *result = now.tv_sec;
    return now.tv_sec;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
