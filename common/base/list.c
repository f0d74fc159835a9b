// Grows an array by doubling its capacity.
#include "common/base/list.h"

#include <stdlib.h>
#include <string.h>

bool list_reserve(void *items, size_t item_size, size_t count, size_t *capacity) {
    if (count < *capacity) return true;
    void *array;
    memcpy(&array, items, sizeof array);
    size_t grown = *capacity ? 2 * *capacity : 16;
    array = reallocarray(array, grown, item_size);
    if (!array) return false;
    memcpy(items, &array, sizeof array);
    *capacity = grown;
    return true;
}
