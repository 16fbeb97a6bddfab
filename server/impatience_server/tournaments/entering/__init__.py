"""Who may enter an event, and what an entrant can do."""
