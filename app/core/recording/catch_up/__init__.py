"""The parts of the recorder: one run of catching up, its turns with the writing lock, and its feeds."""
