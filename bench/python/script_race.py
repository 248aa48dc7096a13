"""Times whole runs of the example scripts on small arrays, with and without python -m treadle, and checks their output."""

import sys
from pathlib import Path

from grep_race import timed

SCRIPTS = Path(__file__).parents[2] / "examples" / "scripts"


def main() -> None:
    for script, *sizes in ("fluid.py", "32", "200"), ("cells.py", "128"), ("heat.py", "32", "100"):
        arguments = [str(SCRIPTS / script), *sizes]
        ours, plain = timed([sys.executable, "-m", "treadle", *arguments]), timed([sys.executable, *arguments])
        if ours[0] != plain[0]:
            raise SystemExit(f"the output of {script} differs")
        print(f"{' '.join([script, *sizes]):16} CPU ms: Treadle {ours[2]:5.0f}, plain {plain[2]:5.0f}")


if __name__ == "__main__":
    main()
