"""JavaScript and TypeScript, with their test runners, linters and package managers."""
