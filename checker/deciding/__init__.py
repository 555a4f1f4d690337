"""Trees → verdicts, counterexamples, fixes and proofs."""
