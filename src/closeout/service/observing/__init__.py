"""From a host's events, live or logged, to stored evidence."""
