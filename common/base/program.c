// Finds, starts and ends a user's program with posix_spawn.
#include "common/base/program.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"

static bool can_run(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

bool program_find(Path *path, const char *name, Error *error) {
    const char *folders = getenv("PATH");
    if (!folders) folders = "/usr/bin:/bin";
    for (const char *at = folders, *end; at && !strchr(name, '/'); at = *end ? end + 1 : NULL) {
        end = strchrnul(at, ':');
        if (end > at && path_format(path, error, "%.*s/%s", (int)(end - at), at, name) &&
            can_run(path->text))
            return true;
    }
    if (strchr(name, '/') && can_run(name)) return path_format(path, error, "%s", name);
    const char *cause = access(name, F_OK) == 0
                            ? can_run(name) ? "write ./ before its name" : "it is not executable"
                        : strchr(name, ' ') ? "name one program, with no arguments"
                                            : "there is no such program";
    return FAIL(error, ERROR_INPUT, "cannot run '%s': %s", text_excerpt(name).text, cause);
}

static bool is_set_in(const char *const *variables, const char *variable) {
    for (; *variables; variables++)
        if (!strncmp(*variables, variable, strcspn(*variables, "=") + 1)) return true;
    return false;
}

// Returns this process's environment plus `variables`, for the caller to free. The token and
// systemd's variables are left out.
static const char **make_environment(const char *const *variables) {
    static const char *const withheld[] = {
        "DIVVY_TOKEN=", "NOTIFY_SOCKET=", "WATCHDOG_USEC=", "WATCHDOG_PID=", NULL};
    size_t count = 1;
    for (char **each = environ; *each; each++) count++;
    for (const char *const *each = variables; *each; each++) count++;
    const char **all = calloc(count, sizeof *all), **to = all;
    for (char **each = environ; all && *each; each++)
        if (!is_set_in(withheld, *each) && !is_set_in(variables, *each)) *to++ = *each;
    while (all && *variables) *to++ = *variables++;
    return all;
}

// Keeps from the child any files that a library left open, or that divvy inherited. glibc has one
// call for this only from 2.34 on.
static int close_other_files(posix_spawn_file_actions_t *files) {
    DIR *listing = opendir("/proc/self/fd");
    int status = 0;
    for (const struct dirent *entry; listing && !status && (entry = readdir(listing));) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO)
            status = posix_spawn_file_actions_addclose(files, descriptor);
    }
    if (listing) closedir(listing);
    return status;
}

bool program_start(pid_t *child, const char *const *words, const char *const *variables,
                   Error *error) {
    const char **environment = make_environment(variables);
    if (!environment) return FAIL_MEMORY(error);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none, ignored_here;
    sigemptyset(&none);
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int status = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!status) status = posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    if (!status) status = close_other_files(&files);
    if (!status)
        status = posix_spawn(child, words[0], &files, &attributes, (char *const *)words,
                             (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(environment);
    return !status || FAIL(error, ERROR_SYSTEM, "cannot run %s: %s%s", words[0], strerror(status),
                           status == ENOEXEC ? " (a script needs a #! line)" : "");
}

bool program_wait(pid_t child, double seconds, Error *outcome) {
    int status = 0;
    double began = clock_seconds();
    while (waitpid(child, &status, WNOHANG) == 0) {
        double waited = clock_seconds() - began;
        if (waited >= seconds) return false;
        clock_sleep(fmax(waited / 4, 0.0005));
    }
    *outcome = (Error){0};
    if (WIFSIGNALED(status))
        error_set(outcome, ERROR_SYSTEM, "was ended by signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status))
        error_set(outcome, ERROR_SYSTEM, "exited with status %d", WEXITSTATUS(status));
    return true;
}

void program_kill(pid_t child) {
    kill(-child, SIGKILL);
    waitpid(child, NULL, 0);
}
