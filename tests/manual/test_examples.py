import re
import sys

import pytest
from distributed import LocalCluster
from pages import BUILD, CHECKOUT, PAGES, examples, output_of, run_compiled

CLUSTERS = "docs/guides/clusters.md"


def run_script(script, folder):
    (folder / "example.py").write_text(f"import treadle as td\n{script}")
    return output_of([sys.executable, "example.py"], folder, PYTHONPATH=str(BUILD / "python"), SCIPY_ARRAY_API="1")


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python") and page != CLUSTERS])
def test_a_pages_python_examples_run_and_their_assertions_hold(page, tmp_path):
    script = "\n".join(examples(page, "python"))
    printed = run_script(script, tmp_path)
    assert "assert " in script or re.search(r"\d", printed)


def test_the_first_cluster_example_maps_a_file(tmp_path):
    (tmp_path / "disk.img").write_bytes(bytes(range(256)) * 100)
    printed = run_script(examples(CLUSTERS, "python")[0], tmp_path)
    assert "0.43" in printed and "8." in printed.splitlines()[-1]


@pytest.mark.parametrize("number", [1, 2])
def test_the_set_ups_for_many_gpus_serve_the_cpu_of_this_host(number, tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, local_directory=tmp_path, **local) as cluster:
        set_up = re.sub('tcp://[^"]*', cluster.scheduler_address, examples(CLUSTERS, "python")[number])
        lines = set_up.replace('"cuda"', '"cpu"').splitlines()
        lines.append("print(*client.run(lambda: td.zeros(1).device.name).values())")
        head = "import treadle.dask\nfrom distributed import Client, LocalCluster\nif __name__ == '__main__':"
        assert run_script("\n    ".join([head, *lines]), tmp_path) == "cpu:0\n"


def test_the_c_example_squares_a_matrix(tmp_path):
    assert run_compiled("c", *examples("docs/reference/c.md", "c"), tmp_path) == "[7 10; 15 22]\n"


def anchors_of(path):
    headings = re.findall("^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_lead_somewhere(page):
    path = CHECKOUT / page
    prose = re.sub("```.*?```|`.*?`", "", path.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / name if name else path
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{name}#{anchor}"


def test_the_index_links_to_every_page() -> None:
    linked = {f"docs/{name}" for name in re.findall(r"\]\(([^)#]+)", (CHECKOUT / "docs/README.md").read_text())}
    assert set(PAGES) - linked == {"README.md", "docs/README.md"}
