"""The queue of races that wait to be analysed, and the worker's answers."""
