"""The pool of deals that are proved winnable."""
