"""Search by meaning: a small model turns text into vectors, and similar vectors stand for similar texts.

`install` puts the model in place, from `download` or a folder, by way of `conversion`. `model` describes it, and
`encoder` runs it. `pieces` says which text is embedded, and `embedder` does that, in a process that `background`
starts. `lookup` compares a question with the stored vectors. The store erases vectors together with their text.

NumPy and the model's libraries are slow to import, so no module that a search by words needs imports them.
"""
