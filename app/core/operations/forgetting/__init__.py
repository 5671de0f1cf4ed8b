"""Erasing for good: first a plan that the person confirms, then carrying it out."""
