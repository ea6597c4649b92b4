"""The gate inside an agent's loop. The library, `loop`, `harness` and `hook` all stop by the rules in `stops`."""
