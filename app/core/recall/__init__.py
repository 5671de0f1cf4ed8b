"""Finding and reading what is stored.

An item is a pack, a pin or a note. The search index holds it as passages: the chunks of its messages or its text, its
title, and its actions (commands and edits). A term is the unit that the index looks up: a stemmed word, a whole
identifier, a Chinese character or a pair of them. A candidate is an item that has been scored.

A search enters at `search.search`, and `pipeline` takes it through steps 2 to 5:

1. Question. `question` parses the query into terms, quotations and a time phrase (read by `time`), and `words` rates
   how specific each word is.
2. Retrieve. `word_forms` adds other forms of the terms, and `weighting` weighs the terms by their `rarity`. Then
   `retrieval` takes the likeliest items from the `corpus`, which is the part of the store that this search may see.
   If the question has quotations, it takes the items in which `quotations` finds them exactly.
3. Rank. `ranking` scores each item with BM25, and `proximity` adds a bonus where the words stand together.
4. Judge. `judging` drops the candidates that lack the specific words of the question. When it drops them all, the
   answer is "not found". Exact quotations need no judging.
5. Order. `ordering` adjusts the order for the time asked about, for the confidence of notes, and for pins.
6. Present. `hits` turns each match into a hit, with an excerpt chosen by `snippets`.

A search has an intensity from 1 to 3, and a higher one ranks more items and returns more text.
A search that finds nothing runs once more at the highest intensity, which also guesses at typos and prefixes.
A question that only names a time, such as "yesterday", skips ranking and judging: it lists the packs of that time.

Three modules serve browsing and take no question: `reading` opens one item, `cards` lists packs and sessions, and
`timeline` counts activity.
"""
