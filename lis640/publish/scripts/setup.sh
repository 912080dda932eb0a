#!/usr/bin/env bash
# Builds the grading image. Python goes where the unprivileged worker can read it.
set -euo pipefail
umask 022
source=/autograder/source

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends ca-certificates curl libseccomp2

miniforge=https://github.com/conda-forge/miniforge/releases/download/25.3.1-0
curl -fsSL "$miniforge/Miniforge3-Linux-$(uname -m).sh" -o /tmp/miniforge.sh
bash /tmp/miniforge.sh -b -p /opt/miniforge
/opt/miniforge/bin/conda env create -p /opt/lis640 -f "$source/environment.yml"

pip="/opt/lis640/bin/python -m pip install --no-cache-dir"
$pip --index-url https://download.pytorch.org/whl/cpu "$(grep '^torch' "$source/requirements.txt")"
$pip -r "$source/requirements.txt"

/opt/miniforge/bin/conda clean --all --yes
rm /tmp/miniforge.sh
