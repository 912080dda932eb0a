"""The quiz: choosing questions, showing them, and remembering how they went."""
