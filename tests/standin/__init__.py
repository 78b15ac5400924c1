"""A stand-in for a Salesforce org, built from the published contract of Data 360's API."""

from tests.standin.faults import SURVIVABLE, Fault
from tests.standin.org import StandIn
from tests.standin.wire import Reply, refusal

__all__ = ["SURVIVABLE", "Fault", "Reply", "StandIn", "refusal"]
