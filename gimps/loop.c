// The main loop of `divvy gimps`. It updates the folder's files, the queue and the progress in
// turn, while a worker, here or elsewhere, does the scanning.
#include "gimps/loop.h"

#include <string.h>

#include "gimps/folder.h"
#include "gimps/progress.h"
#include "worker/backoff.h"

static const double TICK_SECONDS = 0.05, IDLE_TICK_SECONDS = 0.25, REMOTE_POLL_SECONDS = 0.2;

typedef struct {
    FolderConfig *config;
    Coordinator *coordinator; // This is the coordinator of the folder's own ledger.
    FactorHook hook;
    Folder folder;
    StageQueue queue;
    Progress progress;
    ProgressFiles progress_files;
    Worker *worker; // The worker is started once, when there is first something to do.
    Random random;
    double poll_at;
    unsigned failures;     // This many calls in a row have failed to reach the server.
    Error last_file_error; // This is kept so that the same warning is not logged again.
    bool is_idle;
} FolderLoop;

static bool start_worker(FolderLoop *self, Error *error) {
    FolderConfig *config = self->config;
    DeviceList *devices = &config->devices;
    if (!devices->count && !devices_choose(devices, "auto", config->gentle, error)) return false;
    devices_log_choice(devices, &config->log);
    self->worker = worker_start(&config->worker, error);
    if (self->worker) log_line(&config->log, LOG_INFO, "working on %s", devices_text(devices).text);
    return self->worker || flag_is_raised(self->queue.interrupt);
}

// A file that cannot be read may be open in an editor, so a run without --exit-when-idle waits for
// it.
static bool update_folder(FolderLoop *self, bool is_urgent, Error *error) {
    if (folder_update(&self->folder, coordinator_ledger(self->coordinator), &self->queue, is_urgent,
                      error))
        return true;
    if (error->kind != ERROR_INPUT || !self->folder.is_read || self->config->exit_when_idle)
        return false;
    if (strcmp(error->message, self->last_file_error.message) != 0)
        log_line(&self->config->log, LOG_WARNING, "%s", error->message);
    self->last_file_error = *error;
    return true;
}

static bool update_queue(FolderLoop *self, Error *error) {
    if (clock_seconds() < self->poll_at) return true;
    if (queue_update(&self->queue, &self->folder.worktodo, error)) {
        self->failures = 0;
        self->poll_at = self->config->server ? clock_seconds() + REMOTE_POLL_SECONDS : 0;
        return true;
    }
    if (error->kind != ERROR_NETWORK) return false;
    if (!flag_is_raised(self->queue.interrupt))
        self->poll_at = clock_seconds() + backoff_after_failure(error, self->failures++,
                                                                &self->random, &self->config->log);
    return true;
}

static void show_progress(FolderLoop *self) {
    progress_update(&self->progress, &self->queue);
    progress_files_update(&self->progress_files, &self->queue);
}

static bool is_idle(const FolderLoop *self) {
    return !self->queue.stages.count && self->queue.cursor == self->folder.worktodo.entries.count &&
           folder_is_settled(&self->folder, &self->queue);
}

// Says whether there are finished stages to report, and no unfinished ones to wait for.
static bool has_only_results(const FolderLoop *self) {
    return queue_has_due(&self->queue) && !queue_has_unfinished(&self->queue);
}

// A worker ends by itself only when all its devices have failed; worker_stop then says why.
static bool work(FolderLoop *self, Error *error) {
    while (!flag_is_raised(self->queue.interrupt)) {
        if (!update_folder(self, has_only_results(self), error) || !update_queue(self, error))
            return false;
        if (!self->config->server && !self->worker && queue_has_unfinished(&self->queue) &&
            !start_worker(self, error))
            return false;
        if (!self->failures) show_progress(self);

        if (is_idle(self) && self->config->exit_when_idle) return true;
        if (is_idle(self) && !self->is_idle)
            log_line(&self->config->log, LOG_INFO, "waiting for work in %s",
                     self->folder.work.file.text);
        self->is_idle = is_idle(self);
        if (has_only_results(self) && self->folder.is_up_to_date) continue;
        double tick = self->is_idle ? IDLE_TICK_SECONDS : TICK_SECONDS;
        if (!self->worker)
            clock_sleep(tick);
        else if (worker_wait(self->worker, tick))
            return true;
    }
    log_line(&self->config->log, LOG_INFO, "stopping");
    self->config->was_interrupted = true;
    return true;
}

// Results that came in while the worker stopped are written now if the locks allow, and otherwise
// by the next run.
static bool work_and_stop(FolderLoop *self, Error *error) {
    self->progress = progress_begin(&self->config->log);
    self->progress_files = progress_files_begin(self->config->folder, &self->config->log);
    bool ok = work(self, error);
    Error failure;
    bool is_sound = !self->worker || worker_stop(self->worker, &failure);
    ok = ok && (self->config->server || queue_poll(&self->queue, error)) &&
         update_folder(self, true, error);
    if (ok) show_progress(self);
    progress_files_end(&self->progress_files);
    if (!is_sound) *error = failure;
    return ok && is_sound;
}

static bool open_and_work(FolderLoop *self, Error *error) {
    FolderConfig *config = self->config;
    WorkerConfig *worker = &config->worker;
    self->coordinator = coordinator_open(&config->coordinator, clock_now(), error);
    if (!self->coordinator) return false;
    worker->link = coordinator_link(self->coordinator);
    worker->interrupt = config->catch_signals();
    worker->log =
        (Log){.least = GREATER(config->log.least, LOG_WARNING), .style = config->log.style};
    self->queue = (StageQueue){.link = config->server ? &config->server->link : worker->link,
                               .is_local = !config->server,
                               .preferences = &config->preferences,
                               .interrupt = worker->interrupt,
                               .log = &config->log};
    if (config->server)
        log_line(&config->log, LOG_INFO, "sharing the work among the workers of %s",
                 config->server->url);
    Ledger *ledger = coordinator_ledger(self->coordinator);
    bool ok = factor_hook_start(&self->hook, ledger, worker->interrupt, error) &&
              (config->server || queue_adopt(&self->queue, ledger, worker->searches, error)) &&
              work_and_stop(self, error);
    factor_hook_stop(&self->hook);
    queue_clear(&self->queue);
    coordinator_close(self->coordinator);
    return ok;
}

bool loop_run(FolderConfig *config, Error *error) {
    const Search *mersenne = search_find(config->coordinator.searches, "mersenne", error);
    if (!mersenne) return false;
    config->worker.searches = (SearchTable){&mersenne, 1};
    FolderLoop self = {.config = config,
                       .hook = {.config = config->on_factor, .log = config->log},
                       .random = random_secret()};
    bool ok = folder_open(&self.folder, config->folder, &config->log, error) &&
              open_and_work(&self, error);
    folder_close(&self.folder);
    return ok;
}
