"""Judges code and answers. Knows no topic."""
