import pytest

from tests.sockets.projects import NODE_MODULES, Project


@pytest.fixture
def node_modules():
    if not NODE_MODULES.is_dir():
        pytest.skip("needs the socket libraries that .ci/run installs")
    return NODE_MODULES


@pytest.fixture(params=["javascript", "python"])
def project(request, tmp_path):
    """The socket template of each language."""
    if request.param == "javascript":
        request.getfixturevalue("node_modules")
    return Project.from_template(request.param, tmp_path)
