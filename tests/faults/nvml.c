// Stands in for NVIDIA's management library. It has a card at each address that the folder $FAULTS
// has a file for, such as "0000:3B:00.0". The file holds the card's temperature.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SUCCESS = 0, UNINITIALIZED = 1, NOT_SUPPORTED = 3, NOT_FOUND = 6, MOST_CARDS = 64 };

static int starts, card_count;
static char cards[MOST_CARDS][4096];

int nvmlInit_v2(void) {
    starts++;
    return SUCCESS;
}

int nvmlShutdown(void) {
    starts--;
    return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, void **card) {
    if (starts <= 0) return UNINITIALIZED;
    char *path = cards[card_count++ % MOST_CARDS];
    snprintf(path, sizeof *cards, "%s/%s", getenv("FAULTS"), bus_id);
    *card = path;
    return access(path, F_OK) == 0 ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetTemperature(void *card, int sensor, unsigned *celsius) {
    if (starts <= 0) return UNINITIALIZED;
    FILE *file = sensor == 0 ? fopen(card, "re") : NULL;
    char line[16] = "", *end;
    if (file && !fgets(line, sizeof line, file)) *line = '\0';
    if (file) fclose(file);
    *celsius = (unsigned)strtoul(line, &end, 10);
    return end == line ? NOT_SUPPORTED : SUCCESS;
}
