"""The tests run against the installed wheel, each in an empty directory beside examples/."""

import os

import pytest
from support import CHECKOUT


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(CHECKOUT / "examples")
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("CALI_")]:
        monkeypatch.delenv(name)
