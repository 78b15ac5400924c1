"""Agent Script traces, turned into rows of the tables that an org would have written."""
