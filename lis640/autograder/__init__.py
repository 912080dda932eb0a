"""Grades inside Gradescope and Otter, from a bundle's keys and with no reference code."""
