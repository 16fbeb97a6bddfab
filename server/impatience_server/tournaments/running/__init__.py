"""Running a stage: calling its matches, and taking their results."""
