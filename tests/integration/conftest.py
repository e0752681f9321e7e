"""The servers that the integration tests talk to, both on loopback."""

import pytest
from support.fault_server import FaultServer
from support.minio import Minio


@pytest.fixture(scope="session")
def minio():
    with Minio(region="eu-west-1") as started:
        yield started


@pytest.fixture
def server():
    with FaultServer() as started:
        yield started
