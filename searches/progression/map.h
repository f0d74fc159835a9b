// The dashboard's coverage map of a job over q = 2kp +- 1. It shows exponents against bit levels,
// or against k if the job's range is given in k.
#pragma once

#include "searches/map.h"

// This is the search's SearchDisplay.map.
Map *progression_map(const Job *job, Error *error);
