"""Declaring exercises, and turning declarations into keys. Runs the reference."""
