import subprocess
import sys
from datetime import timedelta

import pytest
from pydantic import ValidationError

from cardtable.settings import Settings
from tests.support.servers import clean_environment


@pytest.mark.parametrize(
    ("given", "age"),
    [
        ("30d", timedelta(days=30)),
        (" 1.5 Hours\r", timedelta(minutes=90)),
        (timedelta(weeks=2), timedelta(days=14)),
        ("999999999w", timedelta(days=36_500)),
        (None, None),
    ],
)
def test_keep_for_is_an_age_as_prune_reads_it(given, age):
    assert Settings(keep_for=given).keep_for == age


@pytest.mark.parametrize(("given", "cause"), [("0", "for ever"), ("6m", "not an age"), (30, "not an age")])
def test_an_age_that_could_be_misread_is_refused(given, cause):
    with pytest.raises(ValidationError, match=cause):
        Settings(keep_for=given)


def test_the_port_that_kubernetes_sets_for_a_service_of_this_name_is_ignored(monkeypatch, server):
    monkeypatch.setenv("CARDTABLE_PORT", "tcp://10.96.0.7:80")
    assert Settings().port == 8000
    done = subprocess.run(
        [sys.executable, "-m", "cardtable", "verify", "--database", server.database],
        env=clean_environment(port="tcp://10.96.0.7:80"),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
