"""A folder for each family of patiences. `variant.Variant` is the interface that they stand behind."""
