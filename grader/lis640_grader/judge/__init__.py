"""Turns what a worker returned into a result. It needs only a key, and trusts nothing else."""
