"""What each feature costs through each interface, on a small site and on a large one."""
