import os
import sys

if __name__ == "__main__":
    # -m puts the current folder first on the path, and a stray random.py there would run.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():  # noqa: PTH109
        del sys.path[0]

    from halfshaft.cli import main

    main()
