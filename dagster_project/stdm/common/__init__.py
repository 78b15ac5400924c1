"""What every stage uses, and that knows of none."""
