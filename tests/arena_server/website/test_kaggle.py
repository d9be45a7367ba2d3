"""Kaggle submissions on our arena, from the upload to the replay."""

import pytest
from playwright.sync_api import expect

from tests.support.arena import manage
from tests.support.browser import running_chromium
from tests.support.command_line import arenactl
from tests.support.kaggle import GEESE, actions_and_rewards, by_kaggles_runner, kaggles_python, tarball
from tests.support.website import text_of

# isort: split
from arena_server.models import Bot, Match
from arena_server.staff.competitions import add_competition
from arena_server.staff.games import add_game


def test_the_website_takes_a_submission_and_says_what_is_wrong_with_one(arena, visit, tmp_path):
    add_game("kaggle")
    for file, words in (("agent.py", "has no 'main.py' to start"), ("main.py", "Version 1")):
        upload = tarball(tmp_path / "upload", {file: GEESE["Near"]}).read_bytes()
        assert words in text_of(
            visit("alice").submit("/my/bots/new/", name="Near", game="kaggle", zip=upload)
        )
    assert Bot.objects.get(name="Near").type == "python"


@pytest.mark.slow
def test_a_ladder_of_four_gives_kaggles_rewards_and_shows_them_in_its_renderer(arena, tmp_path):
    kaggles_python()
    for name, source in GEESE.items():
        manage.add_bot(tarball(tmp_path / f"{name}.tar.gz", {"main.py": source}), owner="bob", game="kaggle")
    add_competition("Geese", list(GEESE), round_limit=1, seats=4, allows_own_rivals=True)
    address = str(arena.http.base_url)
    variables = {"ARENA_TOKEN": arena.client().token, "ARENA_STATE_DIR": tmp_path / "state"}

    done = arenactl("run", "--arena", address, "--game", "kaggle", "--matches", "1", **variables)

    assert done.returncode == 0, done.stderr
    match = Match.objects.get(status=Match.Status.FINISHED)
    expected = by_kaggles_runner("hungry_geese", match.seed, [GEESE[bot.name] for bot in match.bots])
    assert actions_and_rewards(arena.http.get(f"/matches/{match.pk}/replay").text) == expected
    scores = match.participations.order_by("seat").values_list("score", flat=True)
    assert list(scores) == [reward for _, reward in expected[-1]]
    with running_chromium() as browser:
        page = browser.new_page()
        page.goto(f"{address}/matches/{match.pk}/")
        renderer = page.frame_locator("[data-player] iframe").frame_locator("iframe")
        expect(renderer.locator("canvas#hungry_geese")).to_be_visible(timeout=60_000)
        for button, step in (("First", 1), ("Next", 2)):
            page.get_by_role("button", name=button).first.click()
            expect(renderer.locator("body")).to_contain_text(f"{step} / {len(expected)}", timeout=60_000)
