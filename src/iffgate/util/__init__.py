"""Git, processes, text, globs, YAML and files. Nothing here knows about verdicts."""
