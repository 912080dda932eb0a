"""Shows whether an exercise's checks can be trusted."""
