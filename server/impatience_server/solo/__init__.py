"""The statistics of games that are played in a browser alone."""
