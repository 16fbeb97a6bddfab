"""What an event says in a chat, through its webhook."""
