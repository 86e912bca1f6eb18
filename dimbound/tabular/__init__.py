"""From bytes to rows: the one reader of corpora, labelled documents, datasets, vector tables and word lists.

An option decides first, then a signature or a suffix, then a header. Values decide only if one reading fits.
"""
