"""The stages that do I/O. Each adds facts to the evidence."""
