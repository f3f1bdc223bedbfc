"""What the labs take for granted about the design and the ratings table."""

RATINGS = ["panel", "kind", "source", "rater", "story", "condition", "task", "rating"]
BASELINE = "grade_3"
LOW, HIGH = 1, 7
