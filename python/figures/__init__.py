"""Measures the figures of the manual, and writes them into its pages."""
