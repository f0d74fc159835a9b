// The live lines of `divvy work`: one for each device, at the foot of the terminal, below the log.
#pragma once

#include "worker/temperature.h"
#include "worker/worker.h"

typedef struct {
    const DeviceList *devices;
    Thermometer *thermometers[MAX_DEVICES];
    double due; // The lines are next drawn at this time.
} DeviceLines;

void device_lines_begin(DeviceLines *lines, const DeviceList *devices);
void device_lines_draw(DeviceLines *lines, Worker *worker); // It draws twice a second at most.
void device_lines_end(DeviceLines *lines);
