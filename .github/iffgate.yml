version: 1
roles:
  test: ["cases/**", "src/iffgate/verifier/cases/**"]
  generated: [docs/rules.md, docs/policy.schema.json]
