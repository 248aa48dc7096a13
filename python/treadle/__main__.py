"""python -m treadle [--report] script.py [arguments]"""

from treadle._script.command import main

if __name__ == "__main__":
    main()
