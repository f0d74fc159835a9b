// Runs a program that the user has named, as --on-factor does. No shell comes between, so an
// argument is never taken for a command.
#pragma once

#include <sys/types.h>

#include "common/base/file.h"

// Finds a program as a shell would: by its path if the name has a slash, and else on $PATH.
bool program_find(Path *path, const char *name, Error *error);

// Starts a program in a process group of its own, with no input, with its output on standard error,
// and with none of divvy's open files or secrets. `words` begins with the program's path.
// `variables` are added to its environment, as NAME=VALUE. Both lists end with NULL.
bool program_start(pid_t *child, const char *const *words, const char *const *variables,
                   Error *error);

// Returns whether the program has ended, after waiting up to `seconds`. If it has, `outcome` is an
// ERROR_SYSTEM unless it succeeded.
bool program_wait(pid_t child, double seconds, Error *outcome);

// Ends a program that is still running, and whatever it has started.
void program_kill(pid_t child);
