import pytest

from tests.support.cache import KEY
from tests.support.command_line import arenactl, assert_one_line, free_port


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"ARENA_CACHE_BUCKET": "missing"}, "NoSuchBucket"),
        ({"AWS_SECRET_ACCESS_KEY": "wrong"}, "SignatureDoesNotMatch"),
        ({"AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{free_port()}"}, "Could not connect"),
    ],
)
def test_a_bucket_that_cannot_be_used_is_one_line_at_start(s3, tmp_path, variables, cause):
    (tmp_path / "key").write_text(KEY)
    usual = {"ARENA_CACHE_KEY_FILE": "key", "ARENA_CACHE_DIR": "cache", "ARENA_CACHE_BUCKET": s3.bucket}
    done = arenactl("cache", "--port", free_port(), cwd=tmp_path, **usual | variables)
    assert_one_line(done, 4, cause, "ARENA_CACHE_BUCKET")
