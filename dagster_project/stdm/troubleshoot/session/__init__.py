"""One conversation, read into `model` and shown as a timeline, a page, a brief or records."""
