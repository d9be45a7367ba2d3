"""The starter agent, through the gateway, on a real model server."""

import json
import re

import pytest

from tests.support.chess_games import legal_game
from tests.support.command_line import arenactl
from tests.support.llama import running_llama
from tests.support.outside import program


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    with running_llama(program("llama-server"), tmp_path_factory.mktemp("llama")) as url:
        yield url
