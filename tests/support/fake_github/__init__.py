"""A GitHub for tests: a real HTTP server on loopback, with a real git repository behind it.

It keeps state and enforces GitHub's limits. Where npm has installed GitHub's published OpenAPI description, it also
checks each request against that. `GitHub` is what people do on it, and `Runner` runs the Action.
"""
