"""A check of the capacity plan: what each kind of user costs alone, and whether the costs add up."""
