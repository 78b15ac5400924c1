import pytest

from tests import planted
from tests.alerts.conftest import webhook as webhook
from tests.support import stdm

pytestmark = pytest.mark.slow


def test_personal_details_stay_in_the_lake_where_their_owner_reads_them(home, webhook, tmp_path):
    assert planted.run_and_search(home, tmp_path, webhook) == {}

    def listed(*command):
        return stdm(home, *command, "--format", "json").json()

    spike = "FIELD_CUSTOM_VALIDATION_EXCEPTION: Patient <*> has <*>"
    errors = {row["subject"]: row for row in listed("findings", "--error", "quillfeather lane")}
    assert errors[spike]["example_message"] == planted.SPIKE
    assert errors["No <*> has <*>"]["example_message"] == f"No {planted.DETAILS}"
    assert planted.SPIKE in stdm(home, "findings").out

    found = [row["session_id"] for row in listed("sessions", "--error", "patient ottoline")]
    assert errors[spike]["example_session_ids"][0] in found
    assert listed("sessions", "--error", spike) == listed("sessions", "--error", planted.SPIKE)
    assert planted.SPIKE in repr(listed("session", found[0]))
    assert spike in repr(listed("session", found[0], "--redact"))
