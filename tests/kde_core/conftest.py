import pytest

from kde_core.sums import sites


@pytest.fixture(scope="class", params=["merged", "apart"])
def ties_merged_or_not(request):
    """Large samples leave rare ties apart, which small ones never would."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sites, "_ties_are_rare", lambda rows: request.param == "apart")
        yield
