"""Failures that a user can fix. Each is shown as one message, and carries its exit status."""


class StdmError(Exception):
    """A failure outside the data: the disk, the network, another run."""

    exit_status = 1


class UsageError(StdmError):
    """A wrong call or setting."""

    exit_status = 2


class DataRefusedError(StdmError):
    """Input that would make a number wrong."""

    exit_status = 3
