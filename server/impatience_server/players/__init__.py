"""Who is playing: guests, accounts, names, passwords, tokens and block lists."""
