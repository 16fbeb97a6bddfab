"""What a player is told, and what an open page follows."""
