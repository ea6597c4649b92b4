"""Rust and Cargo."""
