"""What organisers and moderators do to an event."""
