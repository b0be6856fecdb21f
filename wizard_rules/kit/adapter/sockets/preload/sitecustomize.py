"""Python imports this at the start of a server's process, since its directory is in PYTHONPATH.

The server may have its own environment, so the modules in this directory do not import the kit.
"""

import importlib
import sys
from contextlib import suppress
from pathlib import Path

importlib.import_module("wizard_server_control").install_hooks()

# Run the `sitecustomize` module that this one shadows, if there is one.
sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).parent]
_this_module = sys.modules.pop(__name__)
with suppress(ModuleNotFoundError):
    importlib.import_module(__name__)
sys.modules.setdefault(__name__, _this_module)
