"""Every route, socket conversation and page. It holds no SQL."""
