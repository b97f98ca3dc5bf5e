import pytest


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def hardware(request):
    """Each real device: a search on the emulated one takes too long."""
    return request.getfixturevalue("cuda") if request.param == "cuda" else "cpu"
