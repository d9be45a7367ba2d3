"""One attempt, from its inputs to its report. Every runtime plays through this."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from arena_client.proxy import collect
from arena_client.proxy.architecture import wrong_machine
from arena_client.proxy.bot import Bot
from arena_client.proxy.context import MAP_FILE, MatchContext
from arena_client.proxy.disk import free_bytes, needing_room
from arena_client.proxy.engine import Engine
from arena_client.proxy.files import ArtifactStore, AttemptFiles, storing
from arena_client.proxy.lines import referee as lines
from arena_client.proxy.logs import PublicLog
from arena_client.proxy.offences import DecidedError, forfeit
from arena_client.proxy.pod_layout import GAME, bot_container
from arena_client.proxy.together import together
from arena_client.proxy.workspace import Workspace
from arena_core.attempt import Assignment, Report
from arena_core.channel import NOTES_FILE
from arena_core.errors import ExplainedError
from arena_core.resources.match import Outputs, SeatInputs, SeatOutputs
from arena_core.seats import SeatNumber
from arena_core.units import Digest, seconds
from arena_core.verdict import Fault, Reason, Verdict

# With less than this left, any program's write may have been refused.
_NO_ROOM_BYTES = 2**16


async def play_attempt(
    assignment: Assignment,
    workspace: Workspace,
    cache: ArtifactStore,
    on_step: Callable[[int], None] = lambda step: None,
) -> Report:
    """Cancelling it ends every program and reports nothing, so no seat is blamed."""
    context = _context_for(assignment, workspace, on_step)
    files = AttemptFiles(assignment, cache)
    with ExitStack() as stack:
        for launcher in context.launchers:
            stack.callback(launcher.close)
        try:
            with needing_room():
                await _prepare(context, files, workspace)
            if assignment.channel:
                stack.callback(asyncio.create_task(context.channel.keep_open()).cancel)
            verdict = await _play_within_limits(context)
        except DecidedError as decided:
            verdict = decided.verdict
        if context.remote_logs:
            await context.channel.flush()
        bots = context.bots.values()
        await asyncio.gather(
            context.engine.finish(), *(bot.finish(verdict.result.was_played) for bot in bots)
        )
        verdict = _with_the_true_cause(verdict, context, workspace.scratch)
        verdict = verdict.with_figures(context.figures()).but(
            message=f"{verdict.message} {context.caveat}".rstrip(),
            steps=context.step,
            engine_model_use=context.engine.model_use,
        )
        context.log.event("game over", **verdict.to_wire())

        report = Report(verdict=verdict, outputs=await _store(context, verdict, files, workspace.scratch))
        await files.report(report)
        return report


def _with_the_true_cause(verdict: Verdict, context: MatchContext, scratch: Path) -> Verdict:
    """When tasks or the disk run out, the first program to fail is seldom the one that took them."""
    if verdict.fault is Fault.NONE:
        return verdict
    if offences := {number: bot.crowding for number, bot in context.bots.items() if bot.crowding}:
        if len(context.names) > 2 and offences.keys() == set(verdict.blamed):
            return verdict  # It harmed nobody, and the others' ranks stand.
        return forfeit(
            offences, context.names, context.step if verdict.result.was_played or context.step else None
        )
    has_crashed = verdict.reasons & {Reason.CRASH, Reason.START_FAILED, Reason.GAME_CRASHED}
    if has_crashed and free_bytes(scratch) < _NO_ROOM_BYTES:
        message = "The machine's disk filled up during the game, through no bot. Make room on it."
        return Verdict.platform_failed(Reason.POD_LOST, message)
    return verdict


def _context_for(
    assignment: Assignment, workspace: Workspace, on_step: Callable[[int], None]
) -> MatchContext:
    game = assignment.inputs.game
    bots = {
        number: Bot(
            number, assignment.seats, place, game, workspace.sandbox_obstacle, shows_log=workspace.shows_logs
        )
        for number, place in workspace.seats.items()
    }
    engine = Engine(game, workspace.game, workspace.game_folder_inside, shows_log=workspace.shows_logs)
    if workspace.keeps_alive:
        for bot in bots.values():
            bot.forget_opponents()
    log = PublicLog(assignment.match, assignment.attempt)
    return MatchContext(assignment, engine, bots, log, on_step, keeps_alive=workspace.keeps_alive)


async def _unpack(bot: Bot, wanted: SeatInputs, files: AttemptFiles, workspace: Workspace) -> None:
    async def unpack_zip() -> None:
        if bot_zip := await files.download(wanted.zip, workspace.scratch / f"bot-{bot.number}.zip"):
            await asyncio.to_thread(bot.unpack, bot_zip)
            bot_zip.unlink()  # A pod's disk may have a limit.

    if games := bot.launcher.games_played:
        bot.note(f"Kept alive: this is its game {games + 1}.")
        return
    with bot.left_out_if_at_fault():
        if wanted.image:
            bot.take_image(wanted.image)
        elif workspace.unpacked_bots and wanted.zip:
            await workspace.unpacked_bots.fill(bot.folder, (wanted.zip, bot.name, bot.seat.type), unpack_zip)
        else:
            await unpack_zip()
        # A laptop may emulate x86-64, or the bot do without that code. A cluster can offer another node.
        if workspace.is_on_a_cluster and (
            verdict := await asyncio.to_thread(wrong_machine, bot.name, bot.folder)
        ):
            raise DecidedError(verdict)
        data_zip = await files.download(wanted.data, workspace.scratch / f"old-data-{bot.number}.zip")
        await asyncio.to_thread(bot.unpack_data, data_zip)
        if data_zip:
            data_zip.unlink()


async def _place_map(digest: Digest, place: Path, files: AttemptFiles, workspace: Workspace) -> None:
    if workspace.kept_maps:
        await workspace.kept_maps.link(digest, place, files.download)
    else:
        await files.download(digest, place)


async def _prepare(context: MatchContext, files: AttemptFiles, workspace: Workspace) -> None:
    inputs = context.assignment.inputs
    context.log.event("preparing", bots=list(context.names.values()), settings=inputs.game.settings)
    try:
        context.engine.folder.mkdir(parents=True, exist_ok=True)
        if inputs.map and not context.engine.launcher.games_played:
            await _place_map(inputs.map, context.engine.folder / MAP_FILE, files, workspace)
        await together(
            _unpack(bot, inputs.seats[seat - 1], files, workspace) for seat, bot in context.bots.items()
        )
    except ExplainedError as error:
        message = (
            f"The proxy could not get its inputs from the cache ({error.reason}). Look in the cache's log."
        )
        raise DecidedError(Verdict.platform_failed(Reason.DOWNLOAD_FAILED, message)) from error

    # No bot starts until every socket is taken, so none can pose as another's launcher.
    patience = inputs.game.limits.start_timeout
    try:
        async with asyncio.timeout(seconds(patience)):
            await asyncio.gather(*(launcher.connect() for launcher in context.launchers))
    except TimeoutError:
        names = [GAME, *map(bot_container, context.bots)]
        late = [
            name for name, launcher in zip(names, context.launchers, strict=True) if not launcher.is_connected
        ]
        message = (
            f"The launcher of {' and '.join(late)} had not started after {patience}. Look at that "
            "container's log and Events. If its image was still being pulled, raise limits.startTimeout."
        )
        raise DecidedError(Verdict.platform_failed(Reason.CONTAINER_FAILED, message)) from None


async def _play_within_limits(context: MatchContext) -> Verdict:
    if not context.limits.allows_models:
        return await _play(context)
    from arena_client.proxy.models.playing import play_with_models  # Slow to load, and few games need it.

    return await play_with_models(context, _play)


async def _play(context: MatchContext) -> Verdict:
    """A link starts the engine and the bots, and referees. It may raise DecidedError instead of returning."""
    context.log.event("playing")
    if context.assignment.inputs.game.link == "starcraft":
        from arena_client.proxy.starcraft import (
            referee as starcraft,
        )  # Slow to load, and no other game needs it.

        return await starcraft.referee(context)
    return await lines.referee(context)


async def _store(context: MatchContext, verdict: Verdict, files: AttemptFiles, scratch: Path) -> Outputs:
    async def store_bytes(name: str, content: bytes) -> Digest | None:
        if not content:
            return None
        await storing(lambda: asyncio.to_thread((scratch / name).write_bytes, content))
        return await files.upload(scratch / name)

    async def store_data(bot: Bot, archive: Path) -> Digest | None:
        try:
            return await files.upload(archive)
        except ExplainedError as error:
            if error.reason not in ("CacheFull", "FileTooLarge"):
                raise
        # Not a failure of ours, or a loser could earn another attempt by leaving a lot of data.
        bot.note("The cache has no room for data/, so the old Bot Data stays.")
        return None

    async def store_seat(seat: SeatNumber) -> SeatOutputs:
        data, log = scratch / f"data-{seat}.zip", scratch / f"log-{seat}.zip"
        notes = {NOTES_FILE: content} if (content := context.feeds[seat].notes_file) else {}
        if seat in context.remote_logs:
            await storing(
                partial(write_zip, log, {"transcript.log": bytes(context.remote_logs[seat])} | notes)
            )
            return SeatOutputs(log=await files.upload(log))
        bot = context.bots[seat]
        # Only a game that was played has taught the bot anything.
        has_data = verdict.result.was_played and await storing(
            lambda: asyncio.to_thread(bot.collect_data, data)
        )
        new_data = await store_data(bot, data) if has_data else None
        bot.note(f"Verdict: {verdict.result}. {verdict.message}")
        await storing(lambda: asyncio.to_thread(bot.collect_logs, log, notes))
        return SeatOutputs(log=await files.upload(log), data=new_data)

    async def write_zip(archive: Path, contents: dict[str, bytes]) -> None:
        archive.unlink(missing_ok=True)
        collect.add_files(archive, contents)

    await storing(partial(write_zip, scratch / "proxy-log.zip", {"proxy.log": bytes(context.log)}))
    return Outputs(
        replay=await store_bytes("replay", context.replay),
        game_log=await store_bytes("game.log", bytes(context.engine.log)),
        proxy_log=await files.upload(scratch / "proxy-log.zip"),
        seats=await together(map(store_seat, context.feeds)),
    )
