"""The queue that pairs strangers."""
