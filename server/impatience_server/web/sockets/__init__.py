"""What is said over each kind of websocket."""
