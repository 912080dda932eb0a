"""The reference library: every topic of the course in plain torch, a module per topic."""
