"""Support code for the conformance tests. docs/guide/suite.md shows an example property.

strategies.py     generates rounds and games
execution.py      executes them on the engine
sheet_*.py        generate sheets, and send them to a score keeper
extraction.py     extracts observations from the engine's messages
observations.py   defines the observations that properties assert on
terms.py          reimplements the specification's terms, independently of the rule functions
properties.py     runs one property
plugin.py         integrates the suite with pytest
exit_status.py    combines the results into a report and an exit status
"""
