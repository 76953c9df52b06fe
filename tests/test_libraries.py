"""Deferring networkit's extras saves their import, and takes nothing from the user."""

import subprocess
import sys

PROGRAM = """
import sys
from agora.core.libraries import import_networkit

networkit = import_networkit()
assert not {"pandas", "sklearn"} & set(sys.modules)
table = networkit.plot.pandas.DataFrame({"a": [1]})
import pandas
assert type(table) is pandas.DataFrame and pandas.__file__
"""


def test_networkit_s_extras_load_when_they_are_used():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
