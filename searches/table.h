// The searches that this program has.
#pragma once

#include "searches/search.h"

SearchTable searches_all(void);
