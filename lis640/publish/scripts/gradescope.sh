#!/usr/bin/env bash
# Grades /autograder/submission. To try it elsewhere, lay out the same folders beside it.
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
export PATH="/opt/lis640/bin:$PATH"

# Whatever happens from here on, there is a result.
mkdir -p "$root/results"
cat > "$root/results/results.draft" <<'END'
{"score": 0, "stdout_visibility": "hidden", "tests": [],
 "output": "The autograder did not finish, so this score is not a grade. Tell your instructor."}
END
mv "$root/results/results.draft" "$root/results/results.json"

chmod -R a+rX "$root/source/code"
chmod a+x "$root" "$root/source"
PYTHONPATH="$root/source/code" exec python3 -P -m lis640.autograder.gradescope "$root"
