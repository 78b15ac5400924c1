"""What a real org is known to do to its clients."""

from enum import Enum, auto


class Fault(Enum):
    # Whenever they apply.
    CREATED_ON_SUBMIT = auto()
    RUNNING_WITH_ROWS = auto()
    FLAT_STATUS = auto()  # The submit is unfinished, so the client has to read a polled status.
    STAYS_AT_RESULTS_PRODUCED = auto()  # No query is ever reported as Finished.
    RESULT_CACHE = auto()  # The same SQL gets the same rows, as it may for 24 hours.
    SHORT_PAGES = auto()
    ENCODED_QUERY_ID = auto()
    MISSING_TABLE_400 = auto()  # Also the default. With both on, they take turns.
    MISSING_TABLE_500 = auto()
    ENTITY_ESCAPING = auto()
    TIMESTAMP_SPELLINGS = auto()
    NUMBERS_AS_TEXT = auto()
    MIXED_NAMES = auto()  # Tables take the Ai, AI and std__ names in turn.
    MAPPING_404 = auto()
    FORBIDDEN_METADATA = auto()
    SPENT_ALLOCATION = auto()

    # Once, on the first submits.
    THROTTLED = auto()
    THROTTLED_WITH_RETRY_AFTER = auto()
    UNAVAILABLE = auto()

    # Once, part of the way through the first result that has several rows.
    UNAUTHORIZED_MID_PAGE = auto()
    OFFSET_OUT_OF_RANGE = auto()
    EXPIRED_RESULT = auto()

    # On each `load`, until `catch_up`.
    LATE_CHILDREN = auto()
    LATE_SESSION_ENDS = auto()


SURVIVABLE = frozenset(Fault) - {Fault.SPENT_ALLOCATION}
"""All that a pull must get through. With its allocation spent, an org answers nothing."""


class Faults:
    """Which faults are on, and which have happened."""

    def __init__(self, on):
        self.on, self.fired = set(on), set()

    def fires(self, fault):
        if fault in self.on:
            self.fired.add(fault)
        return fault in self.on

    def is_due(self, fault):
        return fault in self.on - self.fired

    def fires_once(self, fault):
        return self.is_due(fault) and self.fires(fault)
