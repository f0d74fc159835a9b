// Faults for a real divvy process, by LD_PRELOAD. A test turns one on by making a file of its name
// in the folder $FAULTS: full, slow, stuck, or late and early for a wall clock 30 days off. With
// nfs, flock locks every byte as it does on NFS and SMB. With no-flock it is not supported, and
// with no-locks neither are the locks of fcntl.
//
// A step is a write, sync, link, rename or removal by the main thread. With $KILL_AT_STEP the
// process is killed at that step, and with $FULL_AT_STEP the disk fills up there; a write is left
// half done.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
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

static long steps; // atomic

// How far past the step that a variable names we are; negative if it is not set.
static long steps_past(const char *variable) {
    const char *step = getenv(variable);
    return step ? __atomic_load_n(&steps, __ATOMIC_RELAXED) - strtol(step, NULL, 10) : -1;
}

static bool count_step(void) {
    return syscall(SYS_gettid) == getpid() && __atomic_add_fetch(&steps, 1, __ATOMIC_RELAXED);
}

static void die_if_due(void) {
    if (steps_past("KILL_AT_STEP") >= 0) raise(SIGKILL);
}

static void take_step(void) {
    if (count_step()) die_if_due();
}

static bool is_file(int descriptor) {
    struct stat facts;
    return descriptor > STDERR_FILENO && fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
}

static bool is_refused(int descriptor) {
    if (!is_file(descriptor) || !(is_on("full") || steps_past("FULL_AT_STEP") >= 0)) return false;
    errno = ENOSPC;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t write(int descriptor, const void *bytes, size_t size) {
    if (is_file(descriptor) && count_step() &&
        (steps_past("KILL_AT_STEP") == 0 || steps_past("FULL_AT_STEP") == 0)) {
        ssize_t written = syscall(SYS_write, descriptor, bytes, size / 2);
        die_if_due();
        return written;
    }
    return is_refused(descriptor) ? -1 : syscall(SYS_write, descriptor, bytes, size);
}

int link(const char *from, const char *to) {
    take_step();
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int rename(const char *from, const char *to) {
    take_step();
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int unlink(const char *path) {
    take_step();
    return unlinkat(AT_FDCWD, path, 0);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t at) {
    return is_refused(descriptor) ? -1 : syscall(SYS_pwrite64, descriptor, bytes, size, at);
}

int fsync(int descriptor) {
    take_step();
    while (is_on("stuck")) usleep(10000);
    if (is_on("slow")) usleep(100000);
    return (int)syscall(SYS_fsync, descriptor);
}

int fdatasync(int descriptor) {
    return fsync(descriptor);
}

int flock(int descriptor, int operation) {
    if (is_on("no-flock") || is_on("no-locks")) return errno = ENOSYS, -1;
    if (!is_on("nfs")) return (int)syscall(SYS_flock, descriptor, operation);
    struct flock all = {.l_type = F_UNLCK};
    if (operation & LOCK_SH) all.l_type = F_RDLCK;
    if (operation & LOCK_EX) all.l_type = F_WRLCK;
    return (int)syscall(SYS_fcntl, descriptor, F_OFD_SETLK, &all);
}

int fcntl(int descriptor, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if ((command == F_SETLK || command == F_OFD_SETLK) && is_on("no-locks"))
        return errno = ENOSYS, -1;
    return (int)syscall(SYS_fcntl, descriptor, command, argument);
}

time_t time(time_t *result) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    now.tv_sec += 30L * 86400 * (is_on("late") - is_on("early"));
    if (result) *result = now.tv_sec;
    return now.tv_sec;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
