"""A whole class, from the LMS download to the LMS upload.

download ──▶ intake ──▶ gradebook ──▶ standings ──▶ pages, report, exports, summary
                         ▲     │          ▲
                         marking          roster, late policy, adjustments

Only `homework`, `jobs` and `cluster` know how a submission is marked.
"""
