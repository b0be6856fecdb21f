"""The classic and Jarvis variants and house rules. A variant defines only its differences."""
