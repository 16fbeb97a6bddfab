"""The browser client: its pages, its translations and its static files."""
