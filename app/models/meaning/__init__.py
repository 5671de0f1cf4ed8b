"""The window's side of search by meaning: installing the model, and following its state."""
