// The coverage map of a progression job: exponents by bit level, or by k if the job is given so.
#pragma once

#include "searches/map.h"

// For Search.map.
Map *progression_map(const Job *job, Error *error);
