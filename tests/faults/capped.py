"""The `cambist` command under caps: `python -m faults.capped MEBIBYTES[,PROCESSOR_SECONDS] ARGUMENTS...`."""

import sys

from faults.spawn import cap_memory, cap_time

from cambist.cli import main

if __name__ == "__main__":
    mebibytes, _, seconds = sys.argv[1].partition(",")
    cap_memory(int(mebibytes))
    if seconds:
        cap_time(int(seconds))
    main(sys.argv[2:])
