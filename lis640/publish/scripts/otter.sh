#!/usr/bin/env bash
# For `otter grade` and Gradescope. `otter run` uses the installed lis640 instead.
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
code="$root/source/files/lis640_bundle/code"
chmod -R a+rX "$code"
export PATH="/opt/lis640/bin:$PATH"
PYTHONPATH="$code" exec python3 -P "$root/source/run_otter.py"
