// Rests a card by sleeping, and reads its temperature again after each short sleep.
#include "worker/cooling.h"

#include "common/base/clock.h"

static const double READING_SECONDS = 0.1, REMINDER_SECONDS = 3600;

Cooling cooling_open(const Device *device, unsigned max_celsius, const Log *log) {
    Error why;
    Thermometer *thermometer = max_celsius ? thermometer_open(device, &why) : NULL;
    if (max_celsius && !thermometer)
        log_line(log, LOG_WARNING, "%s works without --max-temperature: %s", device->name.text,
                 why.message);
    return (Cooling){thermometer, max_celsius, device->name, log, 0};
}

void cooling_close(Cooling *cooling) {
    thermometer_close(cooling->thermometer);
}

static bool is_time_to_log(Cooling *cooling) {
    const double now = clock_seconds();
    if (now < cooling->quiet_until) return false;
    cooling->quiet_until = now + REMINDER_SECONDS;
    return true;
}

void cooling_wait(Cooling *cooling, const Flag *cancel) {
    for (; cooling->thermometer && !flag_is_raised(cancel); clock_sleep(READING_SECONDS)) {
        unsigned celsius;
        if (!thermometer_read(cooling->thermometer, &celsius)) {
            if (is_time_to_log(cooling))
                log_line(
                    cooling->log, LOG_WARNING,
                    "%s gives no temperature, and works without --max-temperature until it does",
                    cooling->device_name.text);
            return;
        }
        if (celsius <= cooling->max_celsius) return;
        if (is_time_to_log(cooling))
            log_line(cooling->log, LOG_WARNING,
                     "%s is at %u °C, and rests whenever it is above %u °C (--max-temperature)",
                     cooling->device_name.text, celsius, cooling->max_celsius);
    }
}
