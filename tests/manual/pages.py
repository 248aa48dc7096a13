"""The examples in the README and the manual. ctest names the build."""

import os
import re
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
BUILD = Path(os.environ["TREADLE_BUILD_FOLDER"])
PAGES = ["README.md", *(page.relative_to(CHECKOUT).as_posix() for page in sorted(CHECKOUT.glob("docs/**/*.md")))]
COMPILERS = {
    "c": ["cc", "-std=c99", "-include", "stdio.h", "-include", "treadle/treadle.h"],
    "cpp": ["c++", "-std=c++20", "-include", "treadle/treadle.hpp", "-Dtd=treadle"],
}


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)


def output_of(command, folder, **variables):
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_compiled(language, example, folder):
    (folder / f"example.{language}").write_text(f"int main(void) {{\n{example}}}\n")
    linking = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-ltreadle"]
    output_of([*COMPILERS[language], f"-I{CHECKOUT}/include", f"example.{language}", *linking], folder)
    return output_of(["./a.out"], folder)
