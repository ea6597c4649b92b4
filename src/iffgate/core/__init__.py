"""The plain values that every stage shares: the verdict, the evidence, the policy and the roles of files."""
