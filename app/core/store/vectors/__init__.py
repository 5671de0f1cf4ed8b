"""The part of the cache that serves search by meaning.

The vectors are in one `file`, and the catalog's table of embeddings says whose they are. Each is tied to the digest of
its `sources`, by which `upkeep` erases it when that text goes. None of this needs the model.
"""
