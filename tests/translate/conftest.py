import pytest

from tests.translate.projects import Project


@pytest.fixture
def project(tmp_path):
    return lambda files, **settings: Project(tmp_path, files, **settings)
