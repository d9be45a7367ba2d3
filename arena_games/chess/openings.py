"""Sound, balanced openings of eight plies. A seed picks by position, so a change here changes old games."""

from typing import NamedTuple


class Opening(NamedTuple):
    name: str
    moves: str
    """In algebraic notation."""


OPENINGS = (
    Opening("Ruy Lopez", "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6"),
    Opening("Queen's Gambit Declined", "d4 d5 c4 e6 Nc3 Nf6 Bg5 Be7"),
    Opening("Open Sicilian", "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6"),
    Opening("English Four Knights", "c4 e5 Nc3 Nf6 Nf3 Nc6 g3 d5"),
    Opening("Italian Game", "e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6"),
    Opening("Nimzo-Indian Rubinstein", "d4 Nf6 c4 e6 Nc3 Bb4 e3 O-O"),
    Opening("French Advance", "e4 e6 d4 d5 e5 c5 c3 Nc6"),
    Opening("Slav Defence", "d4 d5 c4 c6 Nf3 Nf6 Nc3 dxc4"),
    Opening("Caro-Kann Classical", "e4 c6 d4 d5 Nc3 dxe4 Nxe4 Bf5"),
    Opening("Catalan Opening", "d4 Nf6 c4 e6 g3 d5 Bg2 Be7"),
    Opening("Scotch Game", "e4 e5 Nf3 Nc6 d4 exd4 Nxd4 Nf6"),
    Opening("King's Indian Defence", "d4 Nf6 c4 g6 Nc3 Bg7 e4 d6"),
    Opening("Sicilian Alapin", "e4 c5 c3 Nf6 e5 Nd5 d4 cxd4"),
    Opening("Symmetrical English", "c4 c5 Nc3 Nc6 g3 g6 Bg2 Bg7"),
    Opening("Petrov Defence", "e4 e5 Nf3 Nf6 Nxe5 d6 Nf3 Nxe4"),
    Opening("Queen's Gambit Accepted", "d4 d5 c4 dxc4 Nf3 Nf6 e3 e6"),
    Opening("French Winawer", "e4 e6 d4 d5 Nc3 Bb4 e5 c5"),
    Opening("Gruenfeld Exchange", "d4 Nf6 c4 g6 Nc3 d5 cxd5 Nxd5"),
    Opening("Berlin Defence", "e4 e5 Nf3 Nc6 Bb5 Nf6 O-O Nxe4"),
    Opening("London System", "d4 d5 Bf4 Nf6 e3 c5 c3 Nc6"),
    Opening("Sicilian Taimanov", "e4 c5 Nf3 e6 d4 cxd4 Nxd4 Nc6"),
    Opening("Reti Opening", "Nf3 d5 c4 e6 g3 Nf6 Bg2 Be7"),
    Opening("Caro-Kann Advance", "e4 c6 d4 d5 e5 Bf5 Nf3 e6"),
    Opening("Queen's Indian Defence", "d4 Nf6 c4 e6 Nf3 b6 g3 Ba6"),
    Opening("Spanish Four Knights", "e4 e5 Nf3 Nc6 Nc3 Nf6 Bb5 Bb4"),
    Opening("Semi-Slav Defence", "d4 d5 c4 c6 Nf3 Nf6 Nc3 e6"),
    Opening("Sicilian Rossolimo", "e4 c5 Nf3 Nc6 Bb5 g6 O-O Bg7"),
    Opening("King's Indian Attack", "Nf3 d5 g3 Nf6 Bg2 c6 O-O Bg4"),
    Opening("French Tarrasch", "e4 e6 d4 d5 Nd2 c5 exd5 Qxd5"),
    Opening("Bogo-Indian Defence", "d4 Nf6 c4 e6 Nf3 Bb4+ Bd2 Qe7"),
    Opening("Two Knights Defence", "e4 e5 Nf3 Nc6 Bc4 Nf6 d3 Be7"),
    Opening("Tarrasch Defence", "d4 d5 c4 e6 Nc3 c5 cxd5 exd5"),
    Opening("Closed Sicilian", "e4 c5 Nc3 Nc6 g3 g6 Bg2 Bg7"),
    Opening("Nimzo-Indian Classical", "d4 Nf6 c4 e6 Nc3 Bb4 Qc2 O-O"),
    Opening("Vienna Game", "e4 e5 Nc3 Nf6 g3 d5 exd5 Nxd5"),
    Opening("Colle System", "d4 d5 Nf3 Nf6 e3 e6 Bd3 c5"),
    Opening("Caro-Kann Panov", "e4 c6 d4 d5 exd5 cxd5 c4 Nf6"),
    Opening("Ragozin Defence", "d4 d5 c4 e6 Nc3 Nf6 Nf3 Bb4"),
    Opening("Ruy Lopez Exchange", "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6"),
    Opening("Torre Attack", "d4 Nf6 Nf3 e6 Bg5 c5 e3 Be7"),
    Opening("Accelerated Dragon", "e4 c5 Nf3 Nc6 d4 cxd4 Nxd4 g6"),
    Opening("English Hedgehog", "c4 c5 Nf3 Nf6 g3 b6 Bg2 Bb7"),
    Opening("French Steinitz", "e4 e6 d4 d5 Nc3 Nf6 e5 Nfd7"),
    Opening("Slav Exchange", "d4 d5 c4 c6 cxd5 cxd5 Nc3 Nf6"),
    Opening("Bishop's Opening", "e4 e5 Bc4 Nf6 d3 c6 Nf3 d5"),
    Opening("Trompowsky Attack", "d4 Nf6 Bg5 d5 e3 c5 c3 Nc6"),
    Opening("Sicilian Moscow", "e4 c5 Nf3 d6 Bb5+ Bd7 Bxd7+ Qxd7"),
    Opening("Nimzo-Larsen Attack", "Nf3 d5 b3 Nf6 Bb2 e6 e3 Be7"),
)
