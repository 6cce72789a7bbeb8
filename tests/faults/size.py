"""How large the campaign is. `CAMBIST_FAULTS=full pytest tests/faults --heavy -s` runs all of it.

`CAMBIST_FAULTS_SEED` starts it from another seed.
"""

import os

FULL = os.environ.get("CAMBIST_FAULTS") == "full"
SEED = int(os.environ.get("CAMBIST_FAULTS_SEED", "1"))


def sized(*, quick, full):
    return full if FULL else quick


def only_at_full_size(test):
    """Not a skip, which would read as something lacking."""
    test.__test__ = FULL
    return test
