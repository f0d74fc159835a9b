// Working a folder: one loop that tends its files, the queue and the meter in turn.
#include "gimps/loop.h"

#include <string.h>

#include "cli/local.h"
#include "cli/signals.h"
#include "gimps/folder.h"
#include "gimps/progress.h"
#include "server/factor_hook.h"
#include "worker/backoff.h"

static const double TICK_SECONDS = 0.05, IDLE_TICK_SECONDS = 0.25, REMOTE_LOOK_SECONDS = 0.2;

typedef struct {
    Context *context;
    const ShiftPlan *plan;
    Coordinator *coordinator; // of the folder's ledger; with a server, that holds only receipts
    FactorHook hook;
    Folder folder;
    Queue queue;
    const Search *search;
    DeviceList devices;
    WorkerConfig config;
    Worker *worker; // started once, when there is first something to do
    Random random;
    double look_at;
    unsigned failures; // to reach the server, in a row
    Error complaint;   // the last one about a file
    bool is_idle;
} Shift;

static bool start_worker(Shift *self, Error *error) {
    const Log *log = &self->plan->log;
    if (!self->devices.count && !settings_devices(self->context, &self->devices, error))
        return false;
    if (self->devices.no_gpu.kind)
        log_line(log, LOG_INFO, "using the CPU, as %s", self->devices.no_gpu.message);
    self->worker = worker_start(&self->config, error);
    if (self->worker)
        log_line(log, LOG_INFO, "working on %s", local_devices_text(&self->devices).text);
    return self->worker || flag_is_raised(self->queue.interrupt);
}

// A file that cannot be read may be in an editor's hands, so a run that is to go on waits for it.
static bool tend_folder(Shift *self, bool is_urgent, Error *error) {
    if (folder_tend(&self->folder, coordinator_ledger(self->coordinator), &self->queue, is_urgent,
                    error))
        return true;
    if (error->kind != ERROR_INPUT || !self->folder.is_read || self->plan->exit_when_idle)
        return false;
    if (strcmp(error->message, self->complaint.message) != 0)
        log_line(&self->plan->log, LOG_WARNING, "%s", error->message);
    self->complaint = *error;
    return true;
}

static bool tend_queue(Shift *self, Error *error) {
    if (clock_seconds() < self->look_at) return true;
    if (queue_tend(&self->queue, &self->folder.worktodo, error)) {
        self->failures = 0;
        self->look_at = self->plan->server ? clock_seconds() + REMOTE_LOOK_SECONDS : 0;
        return true;
    }
    if (error->kind != ERROR_NETWORK) return false;
    if (!flag_is_raised(self->queue.interrupt))
        self->look_at = clock_seconds() + backoff_after_failure(error, self->failures++,
                                                                &self->random, &self->plan->log);
    return true;
}

static bool is_idle(const Shift *self) {
    return !self->queue.stages.count && self->queue.cursor == self->folder.worktodo.entries.count &&
           folder_is_settled(&self->folder, &self->queue);
}

// There are finished stages, and no more results to wait for.
static bool has_only_results(const Shift *self) {
    return queue_has_due(&self->queue) && !queue_has_unfinished(&self->queue);
}

// A worker ends by itself only when all its devices have failed; worker_stop then says why.
static bool work(Shift *self, Meter *meter, Error *error) {
    while (!flag_is_raised(self->queue.interrupt)) {
        if (!tend_folder(self, has_only_results(self), error) || !tend_queue(self, error))
            return false;
        if (!self->plan->server && !self->worker && queue_has_unfinished(&self->queue) &&
            !start_worker(self, error))
            return false;
        if (!self->failures) meter_update(meter, &self->queue);

        if (is_idle(self) && self->plan->exit_when_idle) return true;
        if (is_idle(self) && !self->is_idle)
            log_line(&self->plan->log, LOG_INFO, "waiting for work in %s",
                     self->folder.work.file.text);
        self->is_idle = is_idle(self);
        if (has_only_results(self) && self->folder.is_in_step) continue;
        double tick = self->is_idle ? IDLE_TICK_SECONDS : TICK_SECONDS;
        if (!self->worker)
            clock_sleep(tick);
        else if (worker_wait(self->worker, tick))
            return true;
    }
    log_line(&self->plan->log, LOG_INFO, "stopping");
    if (self->plan->exit_when_idle) self->context->exit_status = signals_exit_status();
    return true;
}

// What was finished meanwhile is written now, if the locks allow, and otherwise by the next run.
static bool work_and_stop(Shift *self, Error *error) {
    Meter meter = meter_begin(self->plan->folder, &self->plan->log);
    bool ok = work(self, &meter, error);
    Error failure;
    bool is_sound = !self->worker || worker_stop(self->worker, &failure);
    ok = ok && (self->plan->server || queue_look(&self->queue, error)) &&
         tend_folder(self, true, error);
    if (ok) meter_update(&meter, &self->queue);
    meter_end(&meter);
    if (!is_sound) *error = failure;
    return ok && is_sound;
}

static bool open_and_work(Shift *self, Error *error) {
    const ShiftPlan *plan = self->plan;
    CoordinatorConfig config =
        local_coordinator(self->context, plan->ledger_path, plan->unit_seconds);
    if (!(self->coordinator = coordinator_open(&config, clock_now(), error))) return false;
    self->config.link = coordinator_link(self->coordinator);
    self->config.searches = (SearchTable){&self->search, 1};
    self->config.interrupt = signals_catch();
    self->config.log = plan->log;
    self->config.log.least = GREATER(plan->log.least, LOG_WARNING);
    self->queue = (Queue){.link = plan->server ? &plan->server->link : self->config.link,
                          .is_local = !plan->server,
                          .preferences = &plan->preferences,
                          .interrupt = self->config.interrupt,
                          .log = &plan->log};
    if (plan->server)
        log_line(&plan->log, LOG_INFO, "sharing the work among the workers of %s",
                 plan->server->url);
    Ledger *ledger = coordinator_ledger(self->coordinator);
    bool ok = factor_hook_start(&self->hook, ledger, self->config.interrupt, error) &&
              (plan->server || queue_adopt(&self->queue, ledger, self->config.searches, error)) &&
              work_and_stop(self, error);
    factor_hook_stop(&self->hook);
    queue_clear(&self->queue);
    coordinator_close(self->coordinator);
    return ok;
}

bool shift_run(Context *context, const ShiftPlan *plan, Error *error) {
    Shift self = {
        .context = context, .plan = plan, .hook.log = plan->log, .random = random_secret()};
    if (!(self.search = search_find(context->searches, "mersenne", error)) ||
        !factor_hook_read(&self.hook.config, &context->arguments, error) ||
        (!plan->server && !local_worker(context, &self.config, &self.devices, error)))
        return false;
    bool ok =
        folder_open(&self.folder, plan->folder, &plan->log, error) && open_and_work(&self, error);
    folder_close(&self.folder);
    return ok;
}
