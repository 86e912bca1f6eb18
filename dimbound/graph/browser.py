"""An HTTP server on loopback for Neo4j Browser. The page connects to the database directly, over Bolt."""

import json
import mimetypes
import secrets
import sys
import zipfile
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlencode, urlsplit

from dimbound.errors import StoreError
from dimbound.graph.metadata import StoredGraph
from dimbound.graph.server import jars
from dimbound.graph.server.directory import DEFAULT_USERNAME
from dimbound.graph.store import Store
from dimbound.messages import Parameter

# Python's built-in table, because the Windows registry may map JavaScript to text/plain.
_MEDIA_TYPES = mimetypes.MimeTypes()


def _create_node_style(caption: str, colour: str) -> dict[str, str]:
    return {"caption": caption, "color": colour, "border-color": colour, "text-color-internal": "#1A1A1A"}


# Later rules override earlier ones, and the first two must define every property.
STYLE_SHEET = {
    "node": _create_node_style("", "#D9D9D9")
    | {"diameter": "72px", "border-width": "2px", "font-size": "10px"},
    "relationship": {
        "caption": "<type>",
        "color": "#A5ABB6",
        "shaft-width": "1px",
        "font-size": "8px",
        "padding": "3px",
        "text-color-external": "#666666",
        "text-color-internal": "#FFFFFF",
    },
    "relationship.NEAR": {"caption": " "},
    "node.Dimbound": _create_node_style("{name}", "#D9D9D9"),
    "node.Word": _create_node_style("{text}", "#A6D4F2"),
    "node.Level": _create_node_style("{exact}", "#FFC454"),
    "node.Part": _create_node_style("{class}", "#D9C8AE"),
    "node.Graph": _create_node_style("{name}", "#8DCC93"),
}


def build_initial_query(store: Store, graph: StoredGraph, word: str | None) -> str:
    """Return the query that the Browser runs first: a word's two-hop neighbourhood in `graph` of `store`.

    If `word` is None, select a frequent word, or show the cliques if the graph has no NEAR edges.

    Raises:
        StoreError: If `word` has no neighbours.
    """
    graph_literal = _quote_string(graph.name)
    if word is not None:
        word = graph.normalize_word(word)
    records = store.run_statement(
        "server/select_initial_word", graph=graph.name, text=word, skip=min(graph.vocabulary_size // 10, 200)
    )
    if records:
        return (
            f"MATCH path = (:Word {{graph: {graph_literal}, text: {_quote_string(records[0]['text'])}}})"
            "-[:NEAR]->()-[second_hop:NEAR]->()\nWHERE second_hop.rank <= 3 RETURN path"
        )
    if word is not None:
        raise StoreError(
            Parameter("word", word),
            f" has no neighbours in the graph {graph.name!r}. Try a more frequent word.",
        )
    return f"MATCH path = (:Level {{graph: {graph_literal}}})-[:CLIQUE]->() RETURN path LIMIT 100"


def _quote_string(text: str) -> str:
    """Return `text` as a Cypher string literal."""
    return json.dumps(text, ensure_ascii=False)


class BrowserServer(ThreadingHTTPServer):
    """Serves Neo4j Browser from its jar. The main page contains a corpus word, so its path is unguessable.

    Args:
        store: The store whose server the page connects to.
        query: The query to run after login.
        port: The port to listen on, or 0 for any free port.

    Raises:
        StoreError: If `port` cannot be bound.
    """

    def __init__(self, store: Store, query: str, port: int) -> None:
        self._jar_path = jars.fetch_browser_jar()
        self._page_path = f"/{secrets.token_hex(6)}"
        bolt_url = urlsplit(store.uri)
        host = bolt_url.netloc if bolt_url.port else f"{bolt_url.netloc}:7687"
        bolt_scheme, websocket_scheme = ("bolt+s", "wss") if "+" in bolt_url.scheme else ("bolt", "ws")
        # Allow connections only to the database. The Browser would contact Sentry, Segment, Canny and Google.
        self.content_security_policy = (
            "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'; "
            f"frame-ancestors 'none'; connect-src 'self' {websocket_scheme}://{host}"
        )
        username = store.auth[0] if store.auth else DEFAULT_USERNAME
        login_uri = f"{bolt_scheme}://{quote(username)}@{host}"
        self._startup_script = _build_startup_script(login_uri, store.database, query)
        try:
            super().__init__(("127.0.0.1", port), _BrowserRequestHandler)
        except OSError as error:
            raise StoreError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another ", Parameter("port"), "."
            ) from None

    @property
    def url(self) -> str:
        """The URL of the main page."""
        return f"http://127.0.0.1:{self.server_port}{self._page_path}"

    def read_resource(self, path: str) -> tuple[bytes, str]:
        """Return the content and media type for the URL `path`, or raise KeyError if it has no file."""
        with zipfile.ZipFile(self._jar_path) as jar:
            if path == self._page_path:
                page = jar.read("browser/index.html")
                return page.replace(b"<script", self._startup_script + b"<script", 1), "text/html"
            if path.endswith("/"):
                raise KeyError(path)
            return jar.read(f"browser{path}"), _MEDIA_TYPES.guess_type(path)[0] or "application/octet-stream"

    def handle_error(self, request: object, client_address: object) -> None:
        """Re-raise the error in `request` from `client_address`, unless the client merely disconnected."""
        if not isinstance(sys.exception(), ConnectionError):
            raise


def _build_startup_script(login_uri: str, database: str | None, query: str) -> bytes:
    """Return a script element that configures the Browser before it loads.

    The script redirects `localStorage` to `sessionStorage`, so that the password does not outlive the tab.
    """
    settings = {"initCmd": query, "allowCrashReports": False, "allowUserStats": False}
    url_parameters = {"dbms": login_uri, "db": database or "", "cmd": "edit", "arg": query}
    storage = {"neo4j.grass": json.dumps(STYLE_SHEET), "neo4j.settings": json.dumps(settings)}
    query_string = "?" + urlencode(url_parameters, quote_via=quote)
    values = json.dumps([storage, query_string]).replace("<", "\\u003c")
    return f"""<script>{{
        const [storage, queryString] = {values};
        Object.defineProperty(window, "localStorage", {{value: sessionStorage}});
        for (const key in storage) sessionStorage[key] ??= storage[key];
        history.replaceState(null, "", queryString);
    }}</script>""".encode()


class _BrowserRequestHandler(BaseHTTPRequestHandler):
    server: BrowserServer

    def do_GET(self) -> None:
        """Send the requested file, or status 404."""
        try:
            body, media_type = self.server.read_resource(urlsplit(self.path).path)
        except KeyError:
            self.send_error(HTTPStatus.NOT_FOUND, "Open the URL that `dimbound browse` printed")
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", self.server.content_security_policy)
        self.send_header("Referrer-Policy", "no-referrer")
        self.send_header("X-DNS-Prefetch-Control", "off")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        """Discard the access log entry, which consists of `format` and `arguments`."""
