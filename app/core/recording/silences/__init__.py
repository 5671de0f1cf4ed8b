"""Tells talk inside a silence from talk outside it by what the logs held, so that a wrong clock changes nothing."""
