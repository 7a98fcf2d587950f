"""What tells an admin whether the desk works: the doctor and the metrics."""
