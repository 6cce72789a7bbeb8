"""The `cambist` command as a process of its own."""

import gc


def run() -> None:
    """Run the command, with garbage collection tuned for a short process."""
    # Importing makes many objects and no garbage, so collecting as often as Python does only slows the start.
    gc.set_threshold(100_000)
    from cambist.cli import main

    try:
        main()
    finally:
        gc.freeze()  # skips the full collection at exit


if __name__ == "__main__":
    run()
