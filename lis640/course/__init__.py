"""The one door to course content. Its modules import that content only when asked for it."""
