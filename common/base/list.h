// Growable arrays. A list is any struct with the members `items`, `count` and `capacity`, and
// starts out zeroed.
#pragma once

#include "common/base/types.h"

// Makes room for one more item. `items` is the address of the array's pointer.
bool list_reserve(void *items, size_t item_size, size_t count, size_t *capacity);

// Appends an item. If memory runs out, this yields false and leaves the list unchanged.
#define LIST_PUSH(list, item)                                                                      \
    (list_reserve(&(list)->items, sizeof *(list)->items, (list)->count, &(list)->capacity) &&      \
     ((list)->items[(list)->count++] = (item), true))
