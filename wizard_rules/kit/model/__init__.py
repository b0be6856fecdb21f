"""The data types that several packages share: scenarios, transcripts, violations and reports."""
