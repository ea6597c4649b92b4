"""Setting the gate up in a repository: `init` writes the files, and `doctor` checks them."""
