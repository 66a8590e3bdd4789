#!/bin/bash
# Lends GPUs to a noncegrid cluster under Slurm. Each task of a job array runs one `noncegrid worker`:
#
#   sbatch --array=1-16 noncegrid-worker.sbatch tls://HOST:4222 worker.json [WORKER OPTIONS]
#
# The tasks start and end independently, and a search goes on with whichever are running.
#
#SBATCH --job-name=noncegrid
#SBATCH --ntasks=1
#SBATCH --gpus=1
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#SBATCH --requeue
set -euo pipefail

if (($# < 2)); then
    echo "usage: sbatch noncegrid-worker.sbatch URL CREDENTIALS_FILE [WORKER OPTIONS]" >&2
    exit 2
fi
exec srun noncegrid worker --nats "$1" --credentials "$2" "${@:3}"
