// A job's answer is what `divvy run` and `divvy status JOB` print: what the job has found, and how
// it stands.
#pragma once

#include "cli/command.h"
#include "common/protocol/link.h"

// Prints the answer to standard output, in words or with --json as one object. Factors are printed
// as they arrive.
bool answer_print(const Context *context, Link *link, int64_t job, Error *error);
