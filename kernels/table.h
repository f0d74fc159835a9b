// The searches that this program has.
#pragma once

#include "common/search.h"

SearchTable searches_all(void);
