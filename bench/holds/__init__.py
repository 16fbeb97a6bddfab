"""How long each route and message can hold a node's event loop, given the costliest input within its limits."""
