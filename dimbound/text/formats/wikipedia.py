"""Readers for Wikipedia's XML dumps and for the output of WikiExtractor."""

import html
import re
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any
from xml.etree.ElementTree import ParseError, XMLPullParser

from dimbound.errors import CorpusError

DUMP_PREFIX = re.compile(r"\s*(<\?xml[^>]*>\s*)?<mediawiki\b")
WIKIEXTRACTOR_PREFIX = re.compile(r'\s*<doc id="[^"\n]*"[^>\n]* title="')
WIKIEXTRACTOR_JSON_PREFIX = re.compile(r'\s*\{[^\n]{0,200}"url": ?"[^"]*\?curid=')

_NON_PROSE_TAGS = {
    *("table", "tr", "td", "th", "ref", "references", "includeonly"),
    *("gallery", "imagemap", "timeline", "graph", "mapframe"),
    *("math", "chem", "ce", "score", "hiero", "source", "syntaxhighlight"),
}
_WORD_BREAK_TAGS = {"br", "hr", "p", "div", "li", "dd", "dt", "blockquote"}
_FILE_AND_CATEGORY_KEYS = ("6", "14")  # the namespace keys, which are the same in every language
_MEDIA_LINK = re.compile(r":.*\.(jpe?g|png|gif|svg|tiff?|webp|og[gva]|webm|pdf)\s*$", re.IGNORECASE)
_INTERLANGUAGE_LINK = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):")

# mwparserfromhell is slow per node, so the simplest templates, footnotes and links are handled beforehand.
_SIMPLE_TEMPLATE = re.compile(r"\{\{[^{}]*+\}\}(?!\}[^}])")
_SIMPLE_FOOTNOTE = re.compile(r"<ref\b[^<>]*(?:/>|>[^<]*</ref>)")
_SIMPLE_LINK = re.compile(r"\[\[(?:[^][|:{}<\n]*+\|)?([^][|:{}<\n]++)\]\]")
# Markup that the parser leaves as text: unmatched tags, emphasis, and tables opened by a template.
_UNMATCHED_TAG = re.compile(
    r"</?(?:br|p|div|span|font|small|big|center|su[bp]|[biu]|li|[ou]l|t[rdh]|table|ref|references|blockquote"
    r"|poem|nowiki|onlyinclude|noinclude|includeonly|templatestyles)(?:\s+[\w-]+\s*=[^<>\n]*)?\s*/?>",
    re.IGNORECASE,
)
_RESIDUAL_MARKUP = re.compile(r"''+|__[A-Z]+__|\n[ :]*(?:\{\||[|!]).*")
_ENTITY = re.compile(r"&(?:amp;)*(#?\w+;)")


def read_dump_articles(name: str, blocks: Iterable[str]) -> Iterator[str]:
    """Yield the plain text of the last revision of each article in the XML `blocks`.

    Redirects and pages in other namespaces are skipped. Raise CorpusError, with the file's `name`, if the
    XML is malformed.
    """
    parser: Any = XMLPullParser(("start", "end"))
    excluded_namespaces = {"file", "image", "category"}
    root = None
    try:
        for block in blocks:
            parser.feed(block)
            for event, element in parser.read_events():
                root = element if root is None else root
                tag = element.tag.rpartition("}")[2] if event == "end" else None
                if tag == "namespace" and element.get("key") in _FILE_AND_CATEGORY_KEYS:
                    excluded_namespaces.add((element.text or "").casefold())
                elif tag == "page":
                    if element.findtext("{*}ns", "0") == "0" and element.find("{*}redirect") is None:
                        for text_element in element.findall("{*}revision/{*}text")[-1:]:
                            yield strip_wikitext(text_element.text or "", excluded_namespaces)
                    root.clear()  # releases the pages that have been read
        parser.close()
    except ParseError as error:
        raise CorpusError(f"{name} is truncated or corrupt ({error}). Download or export it again.") from None


def strip_wikitext(wikitext: str, excluded_namespaces: set[str]) -> str:
    """Return the prose of `wikitext` without markup, and with a blank line after each line.

    Links into `excluded_namespaces`, which are case-folded names, are removed together with their labels.
    """
    from mwparserfromhell import nodes, parse

    def render_wikicode(wikicode: Any) -> str:
        return "" if wikicode is None else "".join(map(render_node, wikicode.nodes))

    def render_node(node: Any) -> str:
        match node:
            case nodes.Text():
                return str(node.value)
            case nodes.HTMLEntity():
                return html.unescape(str(node))
            case nodes.Heading() | nodes.ExternalLink():
                return render_wikicode(node.title)
            case nodes.Wikilink():
                target = str(node.title).strip()
                namespace, colon, _ = target.partition(":")
                if colon and (
                    namespace.strip().casefold() in excluded_namespaces or _MEDIA_LINK.search(target)
                ):
                    return ""
                return render_wikicode(node.text) or (
                    "" if _INTERLANGUAGE_LINK.match(target) else render_wikicode(node.title).lstrip(":")
                )
            case nodes.Tag() if (tag := str(node.tag).lower()) not in _NON_PROSE_TAGS:
                contents = render_wikicode(node.contents)
                return f" {contents} " if tag in _WORD_BREAK_TAGS else contents
        return ""  # templates, comments and non-prose tags

    wikitext = _SIMPLE_LINK.sub(itemgetter(1), _SIMPLE_FOOTNOTE.sub("", _SIMPLE_TEMPLATE.sub("", wikitext)))
    text = render_wikicode(parse(wikitext, skip_style_tags=True))
    return _RESIDUAL_MARKUP.sub("", _UNMATCHED_TAG.sub(" ", f"\n{text}")).replace("\n", "\n\n") + "\n\n"


def read_wikiextractor_text(lines: Iterable[str]) -> Iterator[str]:
    """Return an iterator over WikiExtractor's `lines`, each as a paragraph, without the <doc> tags."""
    return (
        f"{clean_wikiextractor_text(line)}\n" for line in lines if not line.startswith(("<doc ", "</doc>"))
    )


def clean_wikiextractor_text(text: str) -> str:
    """Decode the entities in `text`, which WikiExtractor may escape twice, and remove any remaining tags."""
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]}"), text)
    return _UNMATCHED_TAG.sub(" ", text) if "<" in text else text
