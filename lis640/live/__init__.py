"""The entry points of a running notebook that handed-out files name."""
