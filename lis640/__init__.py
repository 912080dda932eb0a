"""Auto-graded exercises, quizzes and exams for an introductory deep-learning course."""
