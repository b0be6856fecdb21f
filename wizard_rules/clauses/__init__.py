"""Parse the specification's clauses, examples and sources, and trace them to the code."""
