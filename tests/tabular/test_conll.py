"""CoNLL-U treebanks, and other files with one token per line."""

import pytest

from dimbound.errors import CorpusError
from tests.support import expect_error
from tests.text.support import read_sentences, write_file

TREEBANK = """# newdoc id = a
# text = Vamos ao rio
1|Vamos|ir|VERB|_|Mood=Ind|0|root|_|_
2-3|ao|_|_|_|_|_|_|_|_
2|a|a|ADP|_|_|4|case|_|_
3|o|o|DET|_|_|4|det|_|_
3.1|grande|grande|ADJ|_|_|_|_|4:amod|_
4|rio|rio|NOUN|_|_|1|obl|_|SpaceAfter=No

1|#|#|SYM|_|_|2|dep|_|_
2|10 000|10 000|NUM|_|_|0|root|_|_""".replace("|", "\t")


@pytest.fixture(params=["a.conllu", "a.txt", "a.tsv", "a.conll"])
def treebank_path(request, tmp_path):
    return write_file(tmp_path / request.param, TREEBANK)


def test_read_conll_records_returns_word_forms_by_default(treebank_path):
    assert read_sentences(treebank_path) == [["vamos", "a", "o", "rio"], ["#", "10 000"]]


def test_read_conll_records_returns_requested_column(treebank_path):
    assert read_sentences(treebank_path, field="LEMMA")[0] == ["ir", "a", "o", "rio"]


def test_read_conll_records_uses_conllu_plus_column_declaration(tmp_path):
    path = write_file(tmp_path / "a.cupt", "# global.columns = ID UPOS FORM\n1\tDET\tthe\n2\tNOUN\tcat\n\n")
    assert read_sentences(path) == [["the", "cat"]]


SENTENCES = [["the", "cat", "sat", "."], ["a", "dog", "ran", "#"], ["so", '"', "it", "is", "1.5"]]
# The text before the first sentence, and the template of a token's line.
LAYOUTS = {
    "CoNLL-2003": ("-DOCSTART- -X- -X- O\n\n", "{token} NN B-NP O"),
    "tabs": ("", "{token}\tO"),
    "tag first": ("", "B-job\t{token}"),
    "token alone": ("", "{token}"),
    "numbered": ("# id 7\n", "{number}\t{token}\tX"),
    "CoNLL-2012": ("#begin document (a)\n", "doc   0   {number}   {token}   NN   O"),
}


@pytest.fixture(params=LAYOUTS)
def token_lines(request):
    preamble, template = LAYOUTS[request.param]
    return preamble + "\n".join(
        "".join(template.format(number=number, token=token) + "\n" for number, token in enumerate(tokens, 1))
        for tokens in SENTENCES
    )


def test_read_conll_records_finds_column_of_tokens(tmp_path, token_lines):
    assert read_sentences(write_file(tmp_path / "a.conll", token_lines)) == SENTENCES


@pytest.mark.parametrize("name", ["train.txt", "train.tsv"])
def test_detect_corpus_format_names_working_option_for_token_per_line(tmp_path, token_lines, name):
    path = write_file(tmp_path / name, token_lines)
    with expect_error(CorpusError, "input_format", match="'conll'"):
        read_sentences(path)
    assert read_sentences(path, input_format="conll") == SENTENCES


def test_read_conll_records_selects_column_by_number(tmp_path):
    assert read_sentences(write_file(tmp_path / "a.conll", "a DT\nb NN\n"), field=2) == [["dt", "nn"]]


def test_detect_corpus_format_does_not_mistake_stanzas_for_tokens(tmp_path):
    path = write_file(tmp_path / "a.txt", "I like tea\nI like jam\nI like you\n\n" * 4)
    assert len(read_sentences(path)) == 12
