"""The bundle's entry point: `cambist serve`, with the folders that the user chose as its arguments.

A host expands a list of folders only into arguments. In a variable it would leave the placeholder.
"""

import json
import os
import sys

from cambist.__main__ import run
from cambist.settings import is_unfilled

if __name__ == "__main__":
    if folders := [folder for folder in sys.argv[1:] if not is_unfilled(folder)]:
        os.environ["CAMBIST_ALLOWED_DIRS"] = json.dumps(folders)  # as a list, since a name may have a comma
    sys.argv = ["cambist", "serve"]
    run()
