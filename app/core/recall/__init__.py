"""Finding and reading what is stored.

An item is a pack, a pin or a note. The search index holds it as passages: the chunks of its messages or its text, its
title, and its actions. A term is the unit that the index looks up: a stemmed word, a whole identifier, a Chinese
character or a pair of them. A candidate is an item that has been scored. A wording is the query, or one of the other
ways of asking that an agent gave with it.

A search enters at `search.search`, and `pipeline` takes it through steps 2 to 5:

1. Question. `question` parses each wording into words, terms, quotations and a time phrase (read by `time`).
2. Retrieve and rank. `wordings` takes the likeliest items from the `corpus`, which is the part of the store that this
   search may see: by their `words`, and by their `meaning` if the model is installed. `fusion` joins the two scores.
3. Judge. `signals` measures each ranking, and `judging` says whether its best candidates are a match.
4. Select. `selection` keeps the hits after a match, and the guesses after a miss. `fusion` joins the wordings.
5. Order. `ordering` adjusts the order for the time asked about, for the confidence of notes, and for pins.
6. Present. `hits` turns the `matches` into hits, with excerpts from `snippets` and the word of `later_turns`.

A search has an intensity from 1 to 3, and a higher one ranks more items and returns more text.
A search that finds nothing runs once more at the highest intensity, which also tries typos and prefixes.
`listing` serves a question that names only a time or filters, or that has the id of a session or a commit.
`work` applies the filters, and follows an error to its fix.

Three modules serve browsing and take no question: `reading` opens one item, `cards` lists packs and sessions, and
`timeline` counts activity.
"""
