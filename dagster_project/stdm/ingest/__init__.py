"""Pulling rows and reading files, and landing them in the lake as pending."""
