"""Small edits of a function. `audit` spoils a reference with them, and `repair` mends an answer."""
