"""The conformance suite: a file of properties per chapter of spec/, and coverage-guided play."""
