"""Each way to install Treadle, used from outside the checkout. CMAKE_ARGS is passed to every build of the library.

Each build has its folder just below its sources, as the checkout's has, so that ccache serves it what that one compiled.
The CMake that pip fetches writes other unity files, so pip's builds share only among themselves.
"""

import shutil

import pytest
from commands import CHECKOUT, run


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """Has ccache make the paths of all these builds relative, pip's too, and leave the system's as they are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CCACHE_BASEDIR", str(tmp_path_factory.getbasetemp()))
        patch.setenv("TMPDIR", str(tmp_path_factory.mktemp("temporary")))
        yield


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A new git repository of the checkout's files as they are now, with nothing built or fetched."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).splitlines():
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-m", "All", cwd=folder)
    return folder
