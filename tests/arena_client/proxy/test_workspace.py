import asyncio
from pathlib import Path

from arena_client.proxy.pod_layout import LINK, wait_for_the_kubelet
from arena_client.proxy.workspace import Place, Workspace


async def test_a_pods_proxy_makes_no_folder_that_the_kubelet_is_about_to(tmp_path):
    game, *seats = (Place(tmp_path / name / "files", tmp_path / name / LINK / "socket") for name in "abc")
    workspace = Workspace(tmp_path, game, Path("/game"), dict(enumerate(seats, 1)))
    waiting = asyncio.create_task(wait_for_the_kubelet(workspace, 60))
    for name in "abc":
        await asyncio.sleep(0.05)
        assert not waiting.done()
        (tmp_path / name / LINK).mkdir(parents=True)
    await asyncio.wait_for(waiting, 30)
