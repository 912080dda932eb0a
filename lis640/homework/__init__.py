"""An assignment, from its file to a marking scheme and one graded submission."""
