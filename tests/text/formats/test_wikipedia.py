"""Wikipedia dumps and WikiExtractor's output."""

import json
from xml.sax.saxutils import escape

import pytest

from dimbound.runtime.gensim_dependency import get_gensim_data_directory
from tests.support.counts import count_contexts
from tests.text.support import read_sentences, write_file


def test_read_dump_articles_removes_markup_from_real_dump():
    path = get_gensim_data_directory() / "enwiki-table-markup.xml.bz2"
    words = count_contexts(path, min_count=3, tokenizer="whitespace")
    assert "the" in words
    assert not any(markup in word for word in words for markup in ("[[", "<page", "'''"))


@pytest.mark.parametrize(
    ("wikitext", "expected_lines"),
    [
        ("salt is <10 g\nand so\nsugar is >20 g", ["salt is <10 g", "and so", "sugar is >20 g"]),
        ("if a<b then\nc>d holds", ["if a<b then", "c>d holds"]),
        ("before\n{| class=x\n! head\n|-\n| 1900 || cell\n|}\nafter", ["before", "after"]),
        ("{{table start}}\n|-\n| 1900 || cell\n|}\nafter", ["after"]),
        ("[[Kategorie:Tier]][[Datei:a.xyz|mini|an [[owl]]]][[Bild:b.JPG|x]][[fr:Chat]]text", ["text"]),
        ("[[cat]]s, [[dog|hounds]], [[Alien: Covenant]]", ["cats, hounds, alien: covenant"]),
        ("a<ref name=x>{{cite|b}}</ref><ref name=x/> {{c|{{d}}}}<!-- e --><math>f<g</math>h", ["a h"]),
        ("== A ''head'' ==\n* x&nbsp;&amp; y<br>z __NOTOC__", ["a head", "x & y z"]),
        ("see [http://example.org the site] <small>now", ["see the site now"]),
    ],
)
def test_read_dump_articles_returns_only_prose(tmp_path, wikitext, expected_lines):
    path = write_file(
        tmp_path / "dewiki.xml",
        '<mediawiki><siteinfo><namespaces><namespace key="6">Datei</namespace>'
        '<namespace key="14">Kategorie</namespace></namespaces></siteinfo>'
        f"<page><ns>0</ns><revision><text>{escape(wikitext)}</text></revision></page></mediawiki>",
    )
    assert read_sentences(path, tokenizer="whitespace") == [line.split() for line in expected_lines]


def test_clean_wikiextractor_text_decodes_entities_in_both_output_formats(tmp_path):
    text = "salt &amp; rye &amp;amp; &quot;oats&quot;&lt;br&gt;R&D"
    write_file(tmp_path / "wiki_00", f'<doc id="1" url="u" title="x">\n{text}\n</doc>\n')
    write_file(tmp_path / "wiki_01", json.dumps({"id": "1", "url": "wiki?curid=1", "text": text}))
    assert (
        read_sentences(tmp_path, tokenizer="whitespace") == [["salt", "&", "rye", "&", '"oats"', "r&d"]] * 2
    )
