"""The playground, and the rendering code that the site's pages share with the playground.

This package also runs in the browser, so it imports only the rules, the clauses and attrs.
"""
