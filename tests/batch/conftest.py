import pytest


@pytest.fixture(autouse=True)
def with_shared_workers(shared_workers):
    pass
