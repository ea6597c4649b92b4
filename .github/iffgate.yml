version: 1
roles:
  test: ["cases/**", "src/iffgate/gather/model/cases/**"]
  generated: [docs/rules.md, docs/policy.schema.json]
