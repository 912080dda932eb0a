"""Builds what an instructor hands out: a notebook, a student kit, and bundles for autograders."""
