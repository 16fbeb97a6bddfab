"""Real servers, and a client that speaks the protocol with none of the project's code."""
