import subprocess
import sys
from pathlib import Path

from pages import CHECKOUT


def check(*options: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-B", str(CHECKOUT / "bench/report.py"), "--check", *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_pages_show_the_figures_of_the_results_file() -> None:
    done = check()
    assert done.returncode == 0, done.stderr


def test_a_change_to_the_results_file_makes_the_readme_and_its_chart_stale(tmp_path: Path) -> None:
    results = (CHECKOUT / "bench/results.toml").read_text(encoding="utf-8")
    changed = tmp_path / "results.toml"
    changed.write_text(results.replace('setting = "', 'setting = "Changed. '), encoding="utf-8")
    done = check("--results", str(changed))
    assert done.returncode == 1 and "README.md" in done.stderr and "headlines.svg" in done.stderr
