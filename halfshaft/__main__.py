import os
import sys

if __name__ == "__main__":
    # -m puts the current folder first on the path, and a stray random.py there would run.
    if not sys.flags.safe_path and not __file__.startswith(f"{sys.path[0]}{os.sep}halfshaft{os.sep}"):
        del sys.path[0]

    from halfshaft.cli import main

    main()
