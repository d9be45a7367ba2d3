"""`arenactl rematch`: a past match again, from its recorded digests, settings and seed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from arena_client.bot_zip import BadBotZipError
from arena_core.errors import ExplainedError, InputError
from arena_core.model import first_mistake
from arena_core.resources.match import Inputs, Map, Match, MatchSpec, Source
from arena_core.units import Digest
from arena_core.verdict import Verdict
from arena_games.catalog import GameFolder, builtin_games, find_game
from arenactl.authors import results
from arenactl.authors.entrants import Entrant, Files
from arenactl.authors.one_match import play_one
from arenactl.authors.where import Where
from arenactl.progress import say
from caching_server.digests import digest_of


async def play_again(
    past: str,
    *,
    namespace: str | None,
    game: str | None,
    given: Sequence[Path],
    where: Where,
    out: Path | None,
) -> tuple[Verdict, Path | None]:
    """`given` are more places to find the match's files in."""
    if out:
        results.check_folder(out)
    with TemporaryDirectory(prefix="arena-rematch-") as scratch:
        if Path(past).exists():
            match, files = _from_folder(Path(past))
        else:
            match, files = await _from_cluster(past, namespace, Path(scratch))
        inputs = _inputs_of(match)
        folder = _game_folder(match, game)
        spec = _spec_of(match, inputs).but(game=folder.name)
        examples = [bot for name, bot in folder.example_bots.items() if name in {s.name for s in spec.seats}]
        if set(inputs.digests) - files.keys():
            files |= _by_digest(_zips_of([*given, *examples], folder, Path(scratch)))
        files = {digest: _needed(files, digest, what) for digest, what in _files_of(spec)}
        verdict, out = await play_one(replace(folder, spec=inputs.game), where, spec, files, out)
    if earlier := match.status.verdict:
        say(f"The first time it was {earlier.result}: {earlier.message}")
    return verdict, out


def _from_folder(path: Path) -> tuple[Match, Files]:
    file = path / results.MATCH_FILE if path.is_dir() else path
    try:
        match = Match.model_validate_json(file.read_text("utf-8-sig"))
    except (OSError, UnicodeError, ValidationError) as error:
        cause = (
            first_mistake(error) if isinstance(error, ValidationError) else getattr(error, "strerror", error)
        )
        raise InputError(
            "BadRecord", f"Cannot read a match from {file} ({cause}). Name a folder that --out has filled."
        ) from error
    # A comparison keeps one copy of its bots, above the folders of its matches.
    kept = (
        results.kept_input(folder, digest)
        for folder in file.resolve().parents
        for digest in _inputs_of(match).digests
    )
    return match, _by_digest(file for file in kept if file.is_file())


async def _from_cluster(name: str, namespace: str | None, scratch: Path) -> tuple[Match, Files]:
    from arena_operator.cluster.objects import read
    from arenactl.cluster.access import users_cluster
    from arenactl.cluster.cache import cache_for

    files = {}
    try:
        async with users_cluster(namespace) as cluster:
            body = await cluster.get("matches", name)
            if body is None:
                raise InputError("NoSuchMatch", f"The namespace {cluster.namespace} has no such Match.")
            match = read(Match, body)
            async with cache_for(cluster, match) as cache:
                for number, digest in enumerate(_inputs_of(match).digests):
                    with suppress(ExplainedError):  # It may have been evicted, and may be among those given.
                        await cache.download(digest, scratch / f"input-{number}")
                        files[digest] = scratch / f"input-{number}"
    except InputError as error:
        if error.reason not in ("NoCluster", "NoSuchMatch"):
            raise
        raise InputError(
            "NoSuchMatch",
            f"{name!r} is neither a folder nor a Match on your cluster. Check its name, and --namespace.",
        ) from error
    return match, files


def _inputs_of(match: Match) -> Inputs:
    if match.status.inputs is None:
        raise InputError("NeverStaged", f"{match.name} has no recorded inputs: it never began. Use `play`.")
    return match.status.inputs


def _game_folder(match: Match, given: str | None) -> GameFolder:
    if given is None and match.spec.game not in builtin_games():
        raise InputError("UnknownGame", f"{match.spec.game} is not built in. Name its folder with --game.")
    return find_game(given or match.spec.game)


def _spec_of(match: Match, inputs: Inputs) -> MatchSpec:
    """It names every file by its digest, and belongs to no arena."""

    def source(digest: Digest | None) -> Source | None:
        return Source(digest=digest) if digest else None

    seats = [
        seat.but(zip=source(files.zip), data=source(files.data), save_data=True)
        for seat, files in zip(match.spec.seats, inputs.seats, strict=True)
    ]
    game_map = Map(name=match.spec.map.name, digest=inputs.map) if match.spec.map else None
    return MatchSpec(
        game=match.spec.game, seats=seats, map=game_map, seed=inputs.seed, settings=match.spec.settings
    )


def _files_of(spec: MatchSpec) -> Iterator[tuple[Digest, str]]:
    if spec.map and spec.map.digest:
        yield spec.map.digest, f"The map {spec.map.name}"
    for seat in spec.seats:
        for source, kind in ((seat.zip, "zip"), (seat.data, "Bot Data")):
            if source and source.digest:
                yield source.digest, f"The {kind} of {seat.name}"


def _zips_of(paths: Sequence[Path], game: GameFolder, scratch: Path) -> Iterator[Path]:
    """Packing is reproducible, so an unchanged folder or program gives the zip that was played."""
    for number, path in enumerate(paths):
        if path.is_file():
            yield path
        with suppress(BadBotZipError):
            yield from Entrant(str(path)).pack(game, scratch / f"given-{number}").files.values()


def _by_digest(files: Iterable[Path]) -> Files:
    return {digest_of(file): file for file in files}


def _needed(files: Files, digest: Digest, what: str) -> Path:
    if digest not in files:
        raise InputError(
            "InputGone", f"{what} that was played ({digest[:19]}) is no longer kept. Give it with --file."
        )
    return files[digest]
