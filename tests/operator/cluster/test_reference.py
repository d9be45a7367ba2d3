import pytest

from arena_operator.cluster.reference import generated_files

from tests.support.outside import REPOSITORY

GENERATED = generated_files()


@pytest.mark.parametrize("file", GENERATED)
def test_what_is_committed_agrees_with_the_models(file):
    assert (REPOSITORY / file).read_text() == GENERATED[file], "Run `make generate`."
