"""`arenactl server`: the commands for credits."""

from typing import Annotated

import typer

from arenactl.commands.arena_folder import Folder, open_arena

app = typer.Typer()


@app.command()
def grant_credits(
    context: typer.Context,
    amount: Annotated[int, typer.Argument(min=1, help="For each user.")],
    users: list[str],
    note: Annotated[str, typer.Option(help="Shown in their statements.")] = "",
    take_back: Annotated[bool, typer.Option("--take-back", help="Take that many away instead.")] = False,
    folder: Folder = None,
) -> None:
    """Give authors credits, for language models and entry fees."""
    open_arena(context, folder)
    from arena_server.credits import staff

    for line in staff.grant_credits(-amount if take_back else amount, users, note):
        print(f"{line.user} now has {line.balance:,} credits.")


@app.command()
def statement(
    context: typer.Context,
    user: str,
    lines: Annotated[int, typer.Option(min=0, max=1_000_000, help="How many to print.")] = 40,
    folder: Folder = None,
) -> None:
    """Print an author's credits, and their latest lines of the ledger."""
    open_arena(context, folder)
    from arena_server.credits import staff

    print(*staff.statement(user, lines), sep="\n")


@app.command()
def set_stakes(
    context: typer.Context,
    competition: str,
    entry_fee: Annotated[int | None, typer.Option(help="Credits for each bot that an author enters.")] = None,
    prize_pool: Annotated[int | None, typer.Option(help="Credits that the arena pays at the close.")] = None,
    prize_shares: Annotated[str | None, typer.Option(help="Percentages by place, like 50,30,20.")] = None,
    folder: Folder = None,
) -> None:
    """Change a competition's entry fee and prizes, and print how they stand."""
    open_arena(context, folder)
    from arena_server.credits import staff

    now = staff.set_stakes(competition, entry_fee=entry_fee, prize_pool=prize_pool, prize_shares=prize_shares)
    print(f"entry fee: {now.entry_fee:,}\nprize pool: {now.prize_pool:,}\nprize shares: {now.prize_shares}")
    if now.prize_pool:
        print(f"entries for each author or team: {now.competition.entry_limit or 'any number'}")


@app.command()
def set_model_budget(context: typer.Context, game: str, tokens: int, folder: Folder = None) -> None:
    """Set how many tokens a seat of a game gets in a match, if its author can pay for them."""
    open_arena(context, folder)
    from arena_server.credits import staff

    print(f"At most {staff.set_model_budget(game, tokens)}.")


@app.command()
def set_pack(
    context: typer.Context,
    product: Annotated[str, typer.Argument(help="The id of its product at Polar.")],
    credits: Annotated[int, typer.Argument(min=0, help="With 0, it is no longer offered.")],
    price: Annotated[str, typer.Option(help="For its button, such as $5. Polar has the real one.")] = "",
    folder: Folder = None,
) -> None:
    """Offer a pack of credits for sale."""
    open_arena(context, folder)
    from arena_server.payments import staff

    pack = staff.set_pack(product, credits, price)
    print(f"Offering {pack}." if credits else "That pack is not offered.")


@app.command()
def sweep_payments(context: typer.Context, folder: Folder = None) -> None:
    """Ask Polar and Patreon now for what their webhooks have not told."""
    open_arena(context, folder)
    from arena_server.payments import staff

    for name, changes in staff.sweep().items():
        print(f"{name}: {changes} changed")
