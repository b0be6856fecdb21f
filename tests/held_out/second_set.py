"""The second held-out set: 40 engine classes, each with `RULES` and the `clause` that it violates.

The faults and their clauses are model-written and model-labelled, without access to the kit's code.
One instance represents one engine process, so some faults need several games on the same instance.
"""

from .conjunction_faults import CONJUNCTION_FAULTS
from .leak_faults import LEAK_FAULTS
from .miscellaneous_faults import MISCELLANEOUS_FAULTS
from .stale_state_faults import STALE_STATE_FAULTS

FAULTS = [*STALE_STATE_FAULTS, *LEAK_FAULTS, *CONJUNCTION_FAULTS, *MISCELLANEOUS_FAULTS]
