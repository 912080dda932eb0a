"""A wrong answer's mark does not depend on the seed. benchmarks/marks.py tries them all."""

import subprocess
import sys

LUCKIEST = "linear_predict classification_accuracy knn adam_uncorrected_step grid_search"
SLIPS = """
def linear_predict(x, w, b):
    scores = x @ w + b
    # slip: scores = x @ w - b
    # slip: scores = (x @ w + b).abs()
    return scores.argmax(dim=1)
"""


def test_mistakes_and_slips_have_one_mark_at_several_seeds(repo, tmp_path, confined):
    (tmp_path / "linear.py").write_text(SLIPS)
    command = [repo / "benchmarks/marks.py", *LUCKIEST.split(), "--seeds", "6", "--slips", tmp_path]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Slips: the mark varies for 0 of 2" in done.stdout
