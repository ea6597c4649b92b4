"""The plain, immutable values that stages gather and criteria read. Nothing here does I/O."""
