"""Events that are held again, and their seasons and podiums."""
