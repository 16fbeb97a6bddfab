"""Ratings, best times and the boards that rank them."""
