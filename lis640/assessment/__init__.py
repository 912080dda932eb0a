"""Homework and exams: their tasks, papers, rubrics and times, and the files that describe them."""
