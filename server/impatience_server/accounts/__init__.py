"""Names that are owned, passwords, bot accounts and block lists."""
