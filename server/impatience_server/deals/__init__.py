"""The pool of deals that are fair, or proved winnable."""
