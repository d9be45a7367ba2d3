"""Who may change the links. The host's page and the command both come here."""

from arena_core.errors import InputError
from arena_server.authors.refusals import ForbiddenError
from arena_server.communities.models import Community
from arena_server.models import Competition, Game, User, audit, exclusively
from arena_server.staff.commanding import command, named, refusing_bad_input, validate


@exclusively()
def set_link(by: User | None, of: Game | Competition, name: str, url: str) -> None:
    """It replaces a link of that name. With no address, it only removes that."""
    competition = of if isinstance(of, Competition) else None
    if by and not (competition.is_hosted_by(by) if competition else by.is_staff):
        raise ForbiddenError("Only its hosts and staff may do that.")
    name, url = name.strip(), url.strip()
    with refusing_bad_input():
        removed = name.isprintable() and of.communities.filter(name=name).delete()[0]
        if url:
            link = Community(
                name=name, url=url, game=of if isinstance(of, Game) else None, competition=competition
            )
            validate(link)
            link.save()
        elif not removed:
            raise InputError(
                "UnknownCommunity", f"{of} has no link of that name. To add one, give its address."
            )
    audit(by, f"Link {of} to {name}, at {url}" if url else f"Unlink {of} from {name}", competition)


@command()
def set_link_by_names(game: str | None, competition: str | None, name: str, url: str) -> None:
    if bool(game) == bool(competition):
        raise InputError("BadValue", "Name either --game or --competition.")
    set_link(None, named(Game, game) if game else named(Competition, competition or ""), name, url)
