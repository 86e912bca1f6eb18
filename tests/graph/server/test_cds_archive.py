"""The class-data sharing archive, which the real Java runtime builds from a short class list."""

import os
import time
import zipfile

import pytest

from dimbound.graph.server import cds_archive, java

pytestmark = pytest.mark.slow


def sleep_and_continue():
    time.sleep(0.05)
    return True


@pytest.fixture
def class_path(tmp_path):
    """One jar in `tmp_path`, next to a class list that has an overlong line and an incomplete last line."""
    jar_path = tmp_path / "test.jar"
    with zipfile.ZipFile(jar_path, "w") as jar:
        jar.writestr("entry", "")
    overlong_line = "@lambda-proxy " + "x" * 5000
    lines = ["java/lang/Object", overlong_line, "java/lang/String", "java/la"]
    (tmp_path / cds_archive.CLASS_LIST_NAME).write_text("\n".join(lines))
    return [jar_path]


@pytest.fixture
def archived_class_path(class_path, tmp_path):
    assert cds_archive.build_archive(class_path, tmp_path, should_continue=sleep_and_continue)
    return class_path


def test_build_archive_leaves_no_files_when_cancelled(class_path, tmp_path):
    assert not cds_archive.build_archive(class_path, tmp_path, should_continue=lambda: False)
    assert sorted(path.name for path in tmp_path.iterdir()) == [cds_archive.CLASS_LIST_NAME, "test.jar"]


def test_build_archive_skips_rebuild_without_new_classes(archived_class_path, tmp_path):
    assert cds_archive.build_archive(archived_class_path, tmp_path, should_continue=pytest.fail)


def test_get_java_flags_enables_class_sharing(archived_class_path, tmp_path):
    arguments = [*cds_archive.get_java_flags(archived_class_path), "-Xshare:on", "-version"]
    log_path = tmp_path / "log"
    process = java.launch_java(tmp_path, archived_class_path, arguments, "-Dtest", log_path)
    assert process.wait() == 0
    assert "sharing" in log_path.read_text()


def test_get_java_flags_ignores_archive_of_modified_jar(class_path, tmp_path):
    flags_without_archive = cds_archive.get_java_flags(class_path)
    cds_archive.build_archive(class_path, tmp_path, should_continue=sleep_and_continue)
    assert cds_archive.get_java_flags(class_path) != flags_without_archive
    os.utime(class_path[0], (0, 0))
    assert cds_archive.get_java_flags(class_path) == flags_without_archive
