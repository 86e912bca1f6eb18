"""HTTP requests with urllib3's retries, the system's certificates and the environment's proxy."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import truststore
import urllib3
from urllib3.exceptions import HTTPError, MaxRetryError

import dimbound

TIMEOUT = urllib3.Timeout(connect=10, read=20)  # seconds
RETRY = urllib3.Retry(
    total=None,
    connect=1,  # so that an offline machine fails promptly
    read=2,
    status=4,
    other=0,
    redirect=10,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=60,
    raise_on_status=False,
)


class HttpClient:
    """A thread-safe pool of up to `connection_count` connections to the server of `base_url`."""

    def __init__(self, base_url: str, connection_count: int) -> None:
        self._base_url = base_url.rstrip("/")
        options: dict[str, Any] = {
            "headers": {"User-Agent": f"dimbound/{dimbound.__version__}"},
            "maxsize": connection_count,
            "retries": RETRY,
            "timeout": TIMEOUT,
            "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        }
        url = urllib3.util.parse_url(base_url)
        proxy = getproxies().get(url.scheme or "")
        if not proxy or proxy_bypass(url.netloc or ""):
            self._pool = urllib3.PoolManager(**options)
        else:
            proxy_url = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
            headers = urllib3.make_headers(proxy_basic_auth=unquote(proxy_url.auth or "") or None)
            self._pool = urllib3.ProxyManager(proxy_url.url, proxy_headers=headers, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.clear()

    def fetch_bytes(self, relative_url: str) -> bytes:
        """Return the body at `relative_url`. It is read within the request, so a truncated one is retried.

        Raise FileNotFoundError for status 403, 404 or 410, and ConnectionError for any other failure.
        """
        url = f"{self._base_url}/{relative_url}"
        if url.startswith("file:"):
            return Path.from_uri(url).read_bytes()
        try:
            response = self._pool.request("GET", url, decode_content=False)
        except HTTPError as error:
            cause = error.reason if isinstance(error, MaxRetryError) and error.reason else error
            raise ConnectionError(str(cause.__cause__ or cause)) from error
        if response.status != 200:
            error_type = FileNotFoundError if response.status in (403, 404, 410) else ConnectionError
            raise error_type(f"HTTP {response.status} {response.reason}")
        return response.data


@contextmanager
def use_system_certificates() -> Iterator[None]:
    """Make the TLS connections that another library opens in this block trust the system's certificates."""
    was_injected = ssl.SSLContext is truststore.SSLContext
    truststore.inject_into_ssl()
    try:
        yield
    finally:
        if not was_injected:
            truststore.extract_from_ssl()
