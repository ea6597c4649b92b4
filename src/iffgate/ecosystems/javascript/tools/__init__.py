"""The test runners, linters and type checker of JavaScript and TypeScript."""

from iffgate.ecosystems.javascript.tools import linting, testing

TOOLS = [*testing.TOOLS, *linting.TOOLS]
LAUNCHERS = ("npx", "pnpx", "bunx", "cross-env", "corepack", "yarn", "pnpm", "node", "npm exec", "bun x")
INTERPRETERS = ("node",)
RUNTIMES = ("node",)
ACTIONS = {"cypress-io/github-action": "cypress run"}
CHECKERS = "knip biome jest playwright cypress stryker madge jscpd syncpack attw"
HOOKS = {"biome-check": "biome check"}
BASELINES = (
    r"\.?(eslint|stylelint)-(bulk-)?suppressions\.json|\.betterer\.results|eslint\.seatbelt\.tsv"
    r"|\.?[\w-]*tsc\w*[-_./]baseline(\.\w+)?"
)
REPORTERS = "tap-(spec|arc|dot|min|summary|diff|mocha-reporter)|faucet"
