#!/usr/bin/env bash
# Runs a job array of workers. The script's arguments go to `divvy work`, and options that are given
# to sbatch override the #SBATCH lines below:
#
#   sbatch --array=1-16 workers.sbatch --server https://HOST --token-file ann.token
#
# A task that is cancelled or preempted hands in what it has and gives its leases back. Near its time
# limit it does the same, and then queues itself again. All tasks end once no work is left.
#
#SBATCH --job-name=divvy
#SBATCH --array=1-4
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=2
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=divvy-%A_%a.log
set -u

task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
device=cpu:$SLURM_CPUS_PER_TASK
[[ -z ${SLURM_JOB_GPUS:-} ]] || device=gpu

# The state folder goes with the task from node to node, and holds any result that was not sent.
"${DIVVY:-divvy}" work --exit-when-idle --device "$device" --name "slurm-$task" \
    --state "${DIVVY_STATE:-divvy-state}/$task" "$@" &
worker=$!

is_out_of_time=false
trap 'is_out_of_time=true; kill -TERM "$worker"' USR1
trap 'kill -TERM "$worker" 2>/dev/null' TERM

# A signal interrupts `wait` while the worker is still running, so the script waits again.
while kill -0 "$worker" 2>/dev/null; do wait "$worker"; done
wait "$worker"
status=$?

if $is_out_of_time && ((status == 128 + 15)); then
    exec scontrol requeue "$task"
fi
exit "$status"
