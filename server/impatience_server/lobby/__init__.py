"""Finding a rival: the queue, who is online, and challenges."""
