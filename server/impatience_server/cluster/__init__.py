"""What makes several nodes one service: heartbeats, the bus, the clock, outages and deadlines."""
