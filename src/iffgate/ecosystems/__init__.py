"""One folder for each language and its tools. `core.ecosystems` lists them, and loads their parts on demand."""
