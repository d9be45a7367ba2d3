from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from arena_core.bots import BotType, Isolation
from arena_core.errors import InputError
from arena_core.model import Model
from arena_core.resources.meta import Image, Resource, Settings, Status
from arena_core.seats import MAX_SEATS
from arena_core.units import Cores, Duration, Size, SizeOrUnlimited, byte_count


class Engine(Model):
    image: Image | None = None
    """Any image with `python3` 3.9 or later. By default, the operator's own."""
    command: Annotated[list[str], Field(max_length=64)] = []
    """Run in the image's working directory, or on a laptop in the game's folder."""


class SeatCounts(Model):
    min: Annotated[int, Field(ge=1, le=MAX_SEATS)] = 2
    """The fewest seats."""
    max: Annotated[int, Field(ge=1, le=MAX_SEATS)] = 2
    """The most seats."""

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min is {self.min}, which is over max, {self.max}")
        return self

    @property
    def allowed(self) -> range:
        return range(self.min, self.max + 1)

    def __str__(self) -> str:
        return (
            f"{self.min} to {self.max} bots"
            if self.min < self.max
            else f"{self.max} bot{'s' * (self.max > 1)}"
        )

    def check(self, count: int) -> None:
        if count not in self.allowed:
            raise InputError("BadSettings", f"The game takes {self}, and was given {count}. Name {self}.")

    @property
    def usual(self) -> int:
        """For a match whose bots nobody has chosen, such as a check."""
        return min(max(2, self.min), self.max)


def _named_by_a_domain(resources: dict[str, int]) -> dict[str, int]:
    if plain := next((name for name in resources if "/" not in name), None):
        raise ValueError(f"{plain[:60]!r} is not an extended resource, which is named like nvidia.com/gpu")
    return resources


ExtendedResources = Annotated[
    dict[str, Annotated[int, Field(ge=0, le=2**31 - 1)]],
    Field(max_length=16),
    AfterValidator(_named_by_a_domain),
]


class Allowance(Model):
    memory: SizeOrUnlimited = "512Mi"
    """Memory for all of its processes together. With `unlimited`, none is reserved either."""
    cpu: Cores = 1
    """The container's CPU limit. Under `process`, the threads that a confined bot may keep busy."""
    cpu_request: Cores = "100m"
    """The container's CPU request."""
    disk: Size = "2Gi"
    """Room for its files, `/tmp` and `HOME`."""
    processes: Annotated[int, Field(ge=1)] = 256
    """Processes at once."""
    threads: Annotated[int, Field(ge=1)] | None = None
    """Threads at once, in all of its processes. By default 384, or 128 more than a larger `processes`.

    More than two bots share twice that default.
    """
    resources: ExtendedResources | None = None
    """What else it gets, such as `nvidia.com/gpu: 1`. With any, a confined bot may use its devices."""

    @property
    def max_threads(self) -> int:
        # Two bots at the default leave the engine and the proxy a quarter of a pod's usual 1,024 tasks.
        return self.threads or max(self.processes, 256) + 128

    @property
    def wanted_resources(self) -> dict[str, int]:
        """With 0, a Game takes away what the built-in game has."""
        return {name: count for name, count in (self.resources or {}).items() if count}

    @property
    def memory_bytes(self) -> int | None:
        return None if self.memory == "unlimited" else byte_count(self.memory)


ModelTokens = Annotated[int, Field(ge=0, le=2**31 - 1)]


class ModelLimits(Model):
    tokens: ModelTokens = 0
    """Input and output together, for one attempt. With 0, there are no models."""
    requests_per_minute: Annotated[int, Field(ge=1, le=6000)] = 60
    """Requests in any 60 seconds."""


class Limits(Model):
    bot: Allowance = Allowance()
    """What each bot may use."""
    engine: Allowance = Allowance()
    """What the engine may use."""
    start_timeout: Duration = "10m"
    """Time for a pod to start, which includes pulling its images. A wait for room does not count."""
    match_timeout: Duration = "4h"
    """Time for the game. The seats' thinking time is a share of it, so no bot can run it out."""
    questions: Annotated[int, Field(ge=1, le=2**31 - 1)] = 10_000
    """The most questions that a seat gets in a `lines` game. Its thinking time grows with each."""
    engine_timeout: Duration = "60s"
    """How long the engine may stay silent when it is its turn to speak."""
    exit_timeout: Duration = "5s"
    """Time that a bot has after the game to save its Bot Data and exit."""
    log_size: Size = "4Mi"
    """Size of each log file. A longer one keeps its head and tail."""
    data_size: Size = "512Mi"
    """Unpacked size of new Bot Data. Past it, the old data stays."""
    attempts: Annotated[int, Field(ge=1, le=10)] = 3
    """How many attempts may fail through the game or the platform before the match does."""
    restarts: Annotated[int, Field(ge=0, le=10)] | None = None
    """How often a bot that crashes in a `lines` game is started again, on its clock. By default never."""
    models: ModelLimits | None = None
    """What each bot may use of language models, through the model gateway. By default, nothing."""
    engine_models: ModelLimits | None = None
    """What the engine may use of them, such as for a judge. By default, nothing."""

    @property
    def allows_models(self) -> bool:
        return any(limits and limits.tokens > 0 for limits in (self.models, self.engine_models))


class GameSpec(Model):
    link: Literal["lines", "starcraft"] = "lines"
    """How the proxy talks to the bots and the engine."""
    engine: Engine = Engine()
    """The program that knows the rules."""
    seats: SeatCounts = SeatCounts()
    """How many bots play in a match. By default, two."""
    bot_images: dict[BotType, Image] = {}
    """The image for each bot type. By default, the operator's own, and for `command` that of `python`."""
    images_by_bot: Annotated[dict[str, Image], Field(max_length=256)] = {}
    """An image for each bot that needs its own, by the bot's name. It outranks `botImages`."""
    settings: Settings = {}
    """Every setting that the engine takes, with its default."""
    replay_extension: Annotated[str, Field(pattern=r"^[A-Za-z0-9]{1,16}$")] = "txt"
    """How a replay's file name ends."""
    video_command: Annotated[list[str], Field(min_length=1, max_length=64)] | None = None
    """For `arenactl broadcast`: what makes the MP4 `{video}` of the file `{replay}`, in place of a viewer."""
    limits: Limits = Limits()
    """Time, memory, CPU, disk and log limits."""
    # YAML reads a bare `off` as false.
    isolation: Annotated[Isolation, BeforeValidator(lambda word: "off" if word is False else word)] = (
        "preferred"
    )
    """Whether bots are confined. `preferred` applies what the kernel has, and `required` needs it all."""
    pod_template: dict[str, Any] = {}
    """Merged into each Job's pod template; containers and the like by name. Kueue's labels go on the Job."""

    @model_validator(mode="after")
    def _starcraft_has_two_seats(self) -> Self:
        if self.link == "starcraft" and self.seats != SeatCounts():
            raise ValueError("the link starcraft has two seats, so leave seats out")
        return self

    @property
    def is_for_kueue(self) -> bool:
        match self.pod_template:
            case {"metadata": {"labels": {"kueue.x-k8s.io/queue-name": str()}}}:
                return True
        return False

    def image_for(self, bot_type: BotType) -> str | None:
        """None is the operator's own."""
        stand_by = self.bot_images.get(BotType.PYTHON) if bot_type is BotType.COMMAND else None
        return self.bot_images.get(bot_type, stand_by)

    def for_seats(self, count: int) -> Self:
        """The game as so many bots play it. Raises InputError if they cannot."""
        self.seats.check(count)
        bot = self.limits.bot
        if count <= 2 or bot.threads:
            return self
        # The pod has no more tasks for having more bots, and each must be sure of its own.
        return self.but(limits=self.limits.but(bot=bot.but(threads=2 * bot.max_threads // count)))

    def settings_with(self, changes: Mapping[str, int | str]) -> dict[str, str]:
        if unknown := sorted(changes.keys() - self.settings.keys()):
            known = ", ".join(self.settings)
            advice = f"Use one of: {known}." if known else "It takes none, so leave it out."
            raise InputError("BadSettings", f"The game has no setting {unknown[0]!r}. {advice}")
        return {key: str(value) for key, value in {**self.settings, **changes}.items()}


class Game(Resource):
    """How one game is played. One named like a built-in game changes just the fields that it sets."""

    kind: Literal["Game"] = "Game"
    spec: GameSpec
    """The engine, images and limits."""
    status: Status = Status()
    """Whether matches of this game can start, and why not."""
