// The table of the searches that this program has. The rest of divvy is handed this table, and
// finds a search in it by name.
#pragma once

#include "searches/search.h"

SearchTable searches_all(void);
