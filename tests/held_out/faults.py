"""The held-out faults. Each is an engine class with `RULES` and the `clause` that it violates.

The clauses are model-labelled: each is the narrowest clause that covers all the incorrect behavior
of its fault.
"""

from .classic_faults import CLASSIC_FAULTS
from .jarvis_faults import JARVIS_FAULTS
from .winner_faults import WINNER_FAULTS

FAULTS = [*CLASSIC_FAULTS, *WINNER_FAULTS, *JARVIS_FAULTS]
