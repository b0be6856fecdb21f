"""Parses score sheet files incrementally.

columns.py   maps header names to fields
tables.py    splits CSV, TSV or JSON into rows of text cells
rows.py      converts the cells of a row to values
games.py     groups rows into rounds and games
"""
