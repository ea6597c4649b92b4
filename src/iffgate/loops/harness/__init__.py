"""A scheduled job that stages its output, has it verified, and leaves delivery to a person."""
