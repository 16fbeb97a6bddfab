"""Programs that a node runs for itself when the operator supplies none."""
