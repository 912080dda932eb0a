"""Writes the notebooks and scripts that students work in."""
