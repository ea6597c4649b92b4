"""A GitHub for tests: a real HTTP server on loopback, with a real git repository behind it.

It keeps state, checks every request against GitHub's published OpenAPI description and GraphQL schema,
and enforces the limits that those leave out. `GitHub` is what people do on it, and `Runner` runs the Action.
"""
