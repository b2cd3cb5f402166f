"""`generate` on a real two-node Ray cluster and a real S3 server, both started here, on loopback."""

import os
import socket
import sys
import tempfile

import fsspec
import pytest

from augment import read_table, split
from augment.base.errors import AugmentError
from augment.commands.generate import generate
from augment.reading import open_source
from tests.augment.passages import (
    after_two_shards,
    file_hashes,
    leave_unfinished,
)


@pytest.fixture(scope="module")
def cluster():
    # Ray's sockets need a shorter path than pytest's folders have.
    with (
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Despite its name, this keeps Ray on loopback on Linux too.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_TMPDIR", folder)
        pytest.importorskip("ray")
        from ray.cluster_utils import Cluster

        # Even with the dashboard and usage reports off, this process asks the clouds' metadata addresses
        # where it is, and reports that reporting is off. Tasks do not need it.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        cluster = Cluster(enable_token_auth=False)
        try:
            quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 1000}
            cluster.add_node(
                node_ip_address="127.0.0.1", include_dashboard=False, _system_config=quick_to_notice
            )
            cluster.add_node(node_ip_address="127.0.0.1")
            assert cluster.address.startswith("127.0.0.1:")
            yield cluster
        finally:
            cluster.shutdown()


@pytest.fixture
def bucket(monkeypatch):
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    s3fs = pytest.importorskip("s3fs")
    server.start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*server.get_host_and_port()))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in (
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_CONFIG_FILE",
        "AWS_SHARED_CREDENTIALS_FILE",
    ):
        monkeypatch.setenv(name, "testing")
    s3fs.S3FileSystem.clear_instance_cache()
    files = fsspec.filesystem("s3")
    files.mkdir("corpora")
    yield "s3://corpora"
    files.invalidate_cache()
    files.rm("corpora", recursive=True)
    server.stop()


def downloaded(url, folder):
    fsspec.filesystem("s3", use_listings_cache=False).get(f"{url}/", f"{folder}/", recursive=True)
    return file_hashes(folder)


@pytest.mark.cluster
def test_a_ray_worker_with_another_lexicon_is_refused(cluster, data, tmp_path, monkeypatch):
    monkeypatch.setattr("augment.lexicon.fingerprint", lambda: "another")
    with pytest.raises(AugmentError, match="Install the same versions"):
        generate(data, tmp_path / "out", ray=cluster.address)


@pytest.mark.cluster
def test_a_cluster_of_another_ray_version_is_refused(cluster, data, tmp_path, monkeypatch):
    monkeypatch.setattr("ray.__version__", "2.0.0")
    with pytest.raises(AugmentError, match=r"2\.0\.0.*same versions of Ray"):
        generate(data, tmp_path / "out", ray=cluster.address)


@pytest.mark.cluster
def test_ray_writes_the_same_bytes_though_a_node_dies_midway(cluster, data, tmp_path, monkeypatch):
    # Enough copies that a task is under way on each node when one of them is killed.
    generate(data, tmp_path / "here", n_aug=1500, workers=1)
    (node,) = cluster.worker_nodes
    after_two_shards(monkeypatch, lambda: cluster.remove_node(node, allow_graceful=False))
    generate(data, tmp_path / "on-ray", n_aug=1500, ray=cluster.address)
    assert not cluster.worker_nodes
    assert file_hashes(tmp_path / "on-ray") == file_hashes(tmp_path / "here")


@pytest.mark.cluster
def test_a_cluster_that_is_not_there_is_named_at_once(data, tmp_path):
    pytest.importorskip("ray")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(AugmentError, match="Cannot reach a Ray cluster"):
            generate(data, tmp_path / "out", ray=f"127.0.0.1:{not_listening.getsockname()[1]}")


def test_without_ray_the_message_gives_the_install_line(data, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(AugmentError, match=r"pip install.*\[ray\]"):
        generate(data, tmp_path / "out", ray="auto")


@pytest.mark.cluster
def test_an_interrupted_run_from_s3_to_s3_ends_with_the_bytes_of_a_local_one(bucket, data, tmp_path):
    given, out = f"{bucket}/harbour.jsonl", f"{bucket}/out"
    fsspec.filesystem("s3").put(str(data), given)
    generate(given, tmp_path / "local", workers=1)
    leave_unfinished(given, out)
    with pytest.raises(AugmentError, match="unfinished"), open_source(out):
        pass

    assert generate(given, out, workers=1).kept == 2
    assert downloaded(out, tmp_path / "copy") == file_hashes(tmp_path / "local")
    assert generate(given, out, workers=1).kept == 6


@pytest.mark.cluster
def test_s3_is_overwritten_only_when_asked_and_never_an_input(bucket, data, tmp_path):
    out = f"{bucket}/out"
    generate(data, out, workers=1)
    with pytest.raises(AugmentError, match="The input"):
        generate(out, out, overwrite=True)
    with pytest.raises(AugmentError, match="n_aug was 4"):
        generate(data, out, n_aug=1)
    generate(data, out, n_aug=1, workers=1, overwrite=True)
    generate(data, tmp_path / "local", n_aug=1, workers=1)
    assert downloaded(out, tmp_path / "copy") == file_hashes(tmp_path / "local")


@pytest.mark.cluster
def test_of_two_runs_on_s3_the_older_stops(bucket, data, tmp_path, monkeypatch):
    out = f"{bucket}/out"

    def second_run():
        generate(data, out, seed=1, workers=1, overwrite=True)

    after_two_shards(monkeypatch, second_run)
    with pytest.raises(AugmentError, match="Another run has taken over"):
        generate(data, out, workers=1)
    generate(data, tmp_path / "local", seed=1, workers=1)
    assert downloaded(out, tmp_path / "copy") == file_hashes(tmp_path / "local")


@pytest.mark.cluster
def test_what_another_program_writes_to_s3_is_seen_at_the_next_read(bucket, data):
    other_program = fsspec.filesystem("s3", skip_instance_cache=True)
    other_program.put(str(data), f"{bucket}/in/a.jsonl")
    assert len(read_table(f"{bucket}/in")[0]) == 36
    other_program.put(str(data), f"{bucket}/in/b.jsonl")
    assert len(read_table(f"{bucket}/in")[0]) == 72


@pytest.mark.cluster
def test_a_split_on_s3_is_replaced_and_leaves_nothing_else(bucket, data, tmp_path):
    for out in (f"{bucket}/parts", tmp_path / "local"):
        split(data, out)
        split(data, out, seed=1, overwrite=True)
    assert downloaded(f"{bucket}/parts", tmp_path / "copy") == file_hashes(tmp_path / "local")


@pytest.mark.cluster
def test_a_missing_bucket_is_named(bucket, data):
    with pytest.raises(AugmentError, match="Cannot write to s3://absent/out"):
        generate(data, "s3://absent/out")
