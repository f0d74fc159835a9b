// Growable arrays: any struct with the members `items`, `count` and `capacity`, zeroed to start.
#pragma once

#include "common/base/types.h"

// Makes room for one more item. `items` is the address of the array's pointer.
bool list_reserve(void *items, size_t item_size, size_t count, size_t *capacity);

// Yields false if memory ran out; the list is then unchanged.
#define LIST_PUSH(list, item)                                                                      \
    (list_reserve(&(list)->items, sizeof *(list)->items, (list)->count, &(list)->capacity) &&      \
     ((list)->items[(list)->count++] = (item), true))
