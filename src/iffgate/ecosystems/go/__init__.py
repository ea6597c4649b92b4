"""Go and its tools."""
