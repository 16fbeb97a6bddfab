"""What is shown of an event: its document and its screens."""
