"""Question sheets, answer keys, worked solutions and quizzes, from problem files."""
