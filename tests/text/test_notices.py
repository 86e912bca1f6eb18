"""The log of notices, and its serialisation for the counts cache."""

import json

from dimbound.messages import Message, Parameter
from dimbound.text.notices import Notices, deserialize_notices, serialize_notices


def test_add_logs_each_distinct_message_once(caplog):
    caplog.set_level("INFO", "dimbound")
    notices = Notices()
    notices.add("first", "second", "first")
    assert caplog.messages == list(notices.messages) == ["first", "second"]


def test_serialize_notices_preserves_parameters_through_json():
    message = Message("Use ", Parameter("field"), " or ", Parameter("input_format", "text"), ".")
    restored = deserialize_notices(json.loads(json.dumps(serialize_notices([message, "plain"]))))
    assert [notice.parts for notice in restored] == [message.parts, ("plain",)]
