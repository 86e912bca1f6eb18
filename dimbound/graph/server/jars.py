"""Neo4j Community's jars, which are downloaded once and verified against the checksums in `jars.tsv`.

They are licensed under the GPL, so dimbound runs them in a separate process and never distributes them. To
upgrade to another release, resolve `org.neo4j:neo4j` with Maven, and list each jar with its SHA-256.
"""

import os
from pathlib import Path

from dimbound.errors import NotStoredError
from dimbound.files.downloads import RemoteFile, download_missing_files
from dimbound.messages import Parameter
from dimbound.runtime.system import get_cache_directory

VERSION = "2026.10.2"
BROWSER_VERSION = "5.24.0"
BROWSER_SHA256 = "064b3291c4236002c9ea04c89592ebebc80fe1f790eda36642599c9a1ee80bb8"


def get_jar_directory() -> Path:
    """Return the cache directory for the jars of Neo4j VERSION."""
    return (get_cache_directory() / f"neo4j-{VERSION}").resolve()


def list_server_jars(directory: Path | None = None) -> list[RemoteFile]:
    """Return the jars in `jars.tsv`, with local paths in `directory`, or by default in the cache."""
    directory = directory or get_jar_directory()
    rows = (line.split("\t") for line in Path(__file__).with_name("jars.tsv").read_text().splitlines())
    return [RemoteFile(maven_path, sha256, directory / Path(maven_path).name) for maven_path, sha256 in rows]


def fetch_browser_jar() -> Path:
    """Return the path of Neo4j Browser's jar, downloading it if necessary."""
    file_name = f"neo4j-browser-{BROWSER_VERSION}.jar"
    maven_path = f"org/neo4j/client/neo4j-browser/{BROWSER_VERSION}/{file_name}"
    jar = RemoteFile(maven_path, BROWSER_SHA256, get_jar_directory() / file_name)
    return fetch_jars([jar], "Neo4j Browser (15 MB)")[0]


def fetch_jars(
    jars: list[RemoteFile], description: str = f"Neo4j Community {VERSION} (160 MB)"
) -> list[Path]:
    """Download those of `jars` that are missing or corrupt, and return the paths of all.

    `description` names the download in the progress message.

    Raises:
        NotStoredError: If a download fails.
    """
    if missing_jars := [jar for jar in jars if not jar.has_valid_checksum()]:
        import jgo

        repository_url = os.environ.get("DIMBOUND_MAVEN_URL") or jgo.MAVEN_CENTRAL_URL
        if reason := download_missing_files(missing_jars, repository_url, jars[0].path.parent, description):
            raise NotStoredError(
                f"Neo4j could not be downloaded ({reason}). Try again, or select your own server with ",
                Parameter("uri"),
                ".",
            )
    return [jar.path for jar in jars]
